// A virtual machine under QEMU's software emulation.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { bootFile, ip, run } from './image.js';

const KERNEL_LINE = [
  'root=/dev/vda rw console=ttyS0 quiet nowatchdog no_timer_check tsc=reliable',
  // Hardening is costly under emulation. With random addresses, QEMU translates the libraries anew for each process.
  'mitigations=off norandmaps init_on_alloc=0 audit=0 apparmor=0 cryptomgr.notests',
].join(' ');

export async function startQemu({ folder, drive, log, port, image, volumes }) {
  await ip(`tuntap add ${port.link} mode tap`);
  await ip(`link set ${port.link} master ${port.bridge} up`);
  const [disk, iso] = [join(folder, 'disk.qcow2'), join(folder, 'drive.iso')];
  await run('genisoimage', '-quiet', '-V', 'config-2', '-r', '-o', iso, drive);
  await run('qemu-img', 'create', '-q', '-f', 'qcow2', '-F', 'raw', '-b', image, disk);
  const options = [
    ['-accel', 'tcg', '-cpu', 'Nehalem', '-m', '2048', '-nodefaults', '-display', 'none', '-S', '-qmp', 'stdio'],
    ['-kernel', bootFile('vmlinuz'), '-initrd', bootFile('initrd'), '-append', KERNEL_LINE],
    ['-serial', `file:${log}`, '-device', 'virtio-rng-pci'],
    ['-drive', `file=${disk},if=none,id=root,cache=unsafe`, '-device', 'virtio-blk-pci,drive=root'],
    ['-drive', `file=${iso},if=none,id=config,format=raw,readonly=on`],
    ['-device', 'virtio-blk-pci,drive=config'],
    ['-netdev', `tap,id=net,ifname=${port.link},script=no,downscript=no`],
    ['-device', `virtio-net-pci,netdev=net,mac=${port.mac},romfile=`],
  ];
  // So that no machine outlasts a test that is killed.
  const qemu = spawn('setpriv', ['--pdeathsig', 'KILL', 'qemu-system-x86_64', ...options.flat()], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const ended = once(qemu, 'exit');
  const lines = createInterface(qemu.stdout)[Symbol.asyncIterator]();

  async function monitor(execute, given = {}) {
    qemu.stdin.write(`${JSON.stringify({ execute, arguments: given })}\n`);
    for (;;) {
      const { value, done } = await lines.next();
      if (done) throw new Error(`QEMU ended before it answered ${execute}.`);
      const reply = JSON.parse(value);
      if (reply.error) throw new Error(`${execute}: ${reply.error.desc}`);
      if (reply.return) return;
    }
  }

  const attached = new Set();
  const machine = {
    /** As in Nova, a disk's serial number is its volume's id, of which the guest sees 20 characters. */
    async attach(wanted) {
      for (const [id, filename] of wanted) {
        if (attached.has(id)) continue;
        const node = `volume${attached.add(id).size}`;
        await monitor('blockdev-add', { driver: 'raw', 'node-name': node, file: { driver: 'file', filename } });
        await monitor('device_add', { driver: 'virtio-blk-pci', drive: node, serial: id });
      }
    },

    async stop() {
      qemu.kill('SIGKILL');
      await ended;
    },
  };
  await monitor('qmp_capabilities');
  await machine.attach(volumes);
  await monitor('cont');
  return machine;
}
