// A stack's life through Debian's tinyproxy (the package tinyproxy-bin).
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { eventually, folderWith } from '../api/support.js';

const EXAMPLE = join(import.meta.dirname, '../../examples/web.yaml');

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await new Promise((resolve) => probe.close(resolve));
  return port;
}

test('a proxy with a password carries every call of up, an update and down', async () => {
  const port = await freePort();
  const folder = folderWith({
    'proxy.conf': `Port ${port}\nListen 127.0.0.1\nBasicAuth ann secret\nConnectPort 443\nLogLevel Info\n`,
  });
  const proxy = spawn('tinyproxy', ['-d', '-c', join(folder, 'proxy.conf')]);
  onTestFinished(() => void proxy.kill());
  let log = '';
  proxy.stdout.on('data', (text) => {
    log += text;
  });
  await eventually(() => log).toContain('Accepting connections');
  // Only 127.0.0.1 is always reached directly.
  await using sandbox = await startSandbox({ host: '127.0.0.2' });
  Object.assign(sandbox.env, { http_proxy: `ann:secret@127.0.0.1:${port}` });
  let calls = 0;
  sandbox.cloud.intercept(() => void calls++);

  for (const words of [
    ['up', 'web', EXAMPLE],
    ['up', 'web', EXAMPLE, '-P', 'flavor=m1.medium'],
    ['down', 'web'],
  ]) {
    const { code, stderr } = await sandbox.spawn(...words, '--yes').finished;
    expect(code, stderr).toBe(0);
  }
  expect(sandbox.cloud.list('servers')).toEqual([]);
  expect(calls).toBeGreaterThan(30);
  await eventually(() => log.match(/Request \(file descriptor \d+\): \w+ http:/g).length).toBe(calls);
});
