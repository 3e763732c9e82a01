import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { login, start } from './client.js';

const SERVER = `
  import { startSandboxCloud } from './src/sandbox/index.js';
  const sandbox = await startSandboxCloud({ file: process.argv[2] });
  process.send({ authUrl: sandbox.authUrl, config: sandbox.cloudConfig() });`;

test('processes that share a new file never give out one address twice, and lose nothing when killed', {
  timeout: 60_000,
}, async () => {
  const folder = mkdtempSync(join(tmpdir(), 'sandbox-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [program, file] = [join(folder, 'server.mjs'), join(folder, 'sandbox.db')];
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  await build({
    stdin: { contents: SERVER, resolveDir: '.' },
    outfile: program,
    bundle: true,
    format: 'esm',
    platform: 'node',
    packages: 'external',
  });

  async function servePortsThenDie() {
    const child = spawn(process.execPath, [program, file], { stdio: ['ignore', 'inherit', 'inherit', 'ipc'] });
    try {
      const [{ authUrl, config }] = await once(child, 'message');
      const { network } = await login({ authUrl, cloudConfig: () => config });
      const [{ id: network_id }] = await network.read('/networks?name=private');
      return await Promise.all(
        Array.from({ length: 40 }, () => network.make('/ports', 'port', { network_id, name: 'raced' })),
      );
    } finally {
      child.kill('SIGKILL');
      await once(child, 'exit');
    }
  }
  const made = (await Promise.all([1, 2, 3].map(servePortsThenDie))).flat();

  const kept = (await start({ file })).list('ports').filter(({ name }) => name === 'raced');
  expect(kept.map(({ id }) => id).sort()).toEqual(made.map(({ id }) => id).sort());
  expect(new Set(made.map((port) => port.fixed_ips[0].ip_address)).size).toBe(120);
});
