// A container that boots the same root with systemd and cloud-init. It is far quicker than QEMU, but has no kernel of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { ip, ROOT, run } from './image.js';

export async function startContainer({ folder, drive, log, port, image, volumes }) {
  const inner = `${port.link}-in`;
  await ip(`link add ${port.link} up master ${port.bridge} type veth peer name ${inner} address ${port.mac}`);
  const [devices, loops] = [join(folder, 'by-id'), new Map()];
  mkdirSync(devices);

  /** No udev runs, so this makes the device and the link that it would. */
  async function attach(wanted) {
    for (const [id, file] of wanted) {
      if (loops.has(id)) continue;
      const loop = (await run('losetup', '--find', '--show', file)).trim();
      loops.set(id, loop);
      await run('cp', '-a', loop, join(devices, `virtio-${id.slice(0, 20)}`));
    }
  }
  await attach(volumes);

  const output = openSync(log, 'w');
  const child = spawn(join(import.meta.dirname, 'run-container'), [folder, `${image}:${ROOT}`, drive, inner], {
    stdio: ['pipe', output, output],
  });
  const ended = once(child, 'exit');
  return {
    attach,
    async stop() {
      child.stdin.end();
      await ended;
      for (const loop of loops.values()) await run('losetup', '--detach', loop);
    },
  };
}
