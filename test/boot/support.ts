import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { folderWith, spawnService } from '../api/support.js';
import { HOST, prepareNetwork, startHypervisor } from './hypervisor.js';
import { OUTPUT } from './image.js';

export const shipped = (path) => join(import.meta.dirname, '../..', path);

/** For what a guest does in its own time. A `read` that throws is tried again. */
export const inTime = (read) => expect.poll(read, { timeout: 2_400_000, interval: 3000 });

export async function page(address) {
  const reply = await fetch(`http://${address}/`, {
    headers: { connection: 'close' },
    signal: AbortSignal.timeout(120_000),
  });
  return reply.text();
}

const JOURNAL = 'journalctl --no-pager -o short-monotonic; tail -n 200 /var/log/cloud-init-output.log';

/** A sandbox whose servers boot, and a service that they report to. `image` is a file, or gives one for a server. */
export async function startCloud(image) {
  await prepareNetwork();
  const sandbox = await startSandbox({ host: HOST, tokenSeconds: 36_000 });
  const hypervisor = startHypervisor(sandbox.cloud, typeof image === 'function' ? image : () => image);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail')
      for (const machine of hypervisor.machines())
        writeFileSync(join(OUTPUT, `${machine.name}.journal`), await machine.sh(JOURNAL).catch(String));
    await hypervisor.close();
    await sandbox.close();
  });
  const listening = ['--listen', '127.0.0.1:0', '--cfn-listen', `${HOST}:8000`];
  const { url } = await spawnService(
    [...listening, '--state', folderWith(), '--auth', 'none', '--guests', 'manual'],
    sandbox.env,
  );

  async function attempt(...words) {
    const command = sandbox.spawn(...words, '--server', url);
    onTestFinished(() => command.kill('SIGKILL'));
    return Promise.race([command.finished, hypervisor.following]);
  }
  async function convect(...words) {
    const { code, stdout, stderr } = await attempt(...words, '--json');
    expect(code, stdout + stderr).toBe(0);
    return JSON.parse(stdout);
  }
  /** `template` is a path or a document. */
  const upWords = (name, template, ...flags) => [
    ...['up', name, typeof template === 'string' ? template : sandbox.write(`${name}.yaml`, template), '--yes'],
    ...flags,
  ];

  return {
    sandbox,
    convect,
    machines: hypervisor.machines,
    up: (...given) => convect(...upWords(...given)),
    /** Gives the reason why the stack failed. */
    async failure(name, ...given) {
      const { code, stderr } = await attempt(...upWords(name, ...given));
      expect(code, stderr).toBe(1);
      return (await convect('show', name)).reason;
    },
    async down(name) {
      await convect('down', name, '--yes');
      expect(sandbox.cloud.list('servers')).toEqual([]);
    },
  };
}

/** The sandbox must have only one volume. */
export async function expectOnVolume({ sandbox }, machine, path) {
  const [{ id }] = sandbox.cloud.list('volumes');
  expect(await machine.sh(`stat -c %d ${path}`)).toBe(
    await machine.sh(`stat -Lc %r /dev/disk/by-id/virtio-${id.slice(0, 20)}`),
  );
}

export async function reboot(machine) {
  const bootId = () => machine.sh('cat /proc/sys/kernel/random/boot_id');
  const before = await bootId();
  await machine.sh('systemd-run --on-active=1 --timer-property=AccuracySec=1 systemctl reboot');
  await inTime(bootId).not.toBe(before);
}
