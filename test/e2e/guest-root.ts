// A stand-in for a server: a throwaway root with its own processes and a network that has only loopback. Needs root.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';

const ENVIRONMENT = {
  PATH: '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin',
  HOME: '/root',
  LANG: 'C.UTF-8',
};

// The first process lives until its input closes, so nothing outlasts the test.
const POWER_ON = `
cd "$1"
mount -t overlay overlay -o "lowerdir=$2,upperdir=upper,workdir=work" root
mkdir -p root/proc root/sys root/dev root/run
mount -t proc -o ro proc root/proc
mount -t sysfs -o ro sysfs root/sys
mount -t tmpfs -o mode=755 tmpfs root/run
mount -t tmpfs -o mode=755 tmpfs root/dev
mkdir -m 1777 root/dev/shm root/run/lock
cp -a /dev/null /dev/zero /dev/random /dev/urandom /dev/fd /dev/stdin /dev/stdout /dev/stderr root/dev/
ip link set lo up
echo ready
read -r _ || true
`;

const RELAY = `
const net = require('node:net');
const [address, port, socket] = process.argv.slice(1);
net.createServer({ allowHalfOpen: true }, (near) => {
  const far = net.connect({ path: socket, allowHalfOpen: true });
  near.on('error', () => far.destroy()).pipe(far.on('error', () => near.destroy())).pipe(near);
}).listen(port, address, () => console.log('ready'));
process.stdin.resume().on('end', () => process.exit());
`;

const CLOUD_CONFIG = `
datasource_list: [NoCloud]
network: {config: disabled}
growpart: {mode: 'off'}
resize_rootfs: false
ssh_genkeytypes: []
locale: false
`;

async function started(command, args) {
  const child = spawn(command, args, { stdio: ['pipe', 'pipe', 'inherit'] });
  const isReady = await Promise.race([
    once(child.stdout, 'data').then(() => true),
    once(child, 'exit').then(() => false),
  ]);
  if (!isReady) throw new Error(`${command} could not start the guest.`);
  return child;
}

async function stopped(child) {
  child.stdin.end();
  if (child.exitCode === null && child.signalCode === null) await once(child, 'exit');
}

/** `packages` are Debian's, on top of what a cloud image has. With `base`, that folder is the image. */
export async function startGuest({ packages = [] as string[], base = '' } = {}) {
  const image = base || (await promisify(execFile)(join(import.meta.dirname, 'make-root'), packages)).stdout.trim();
  const folder = mkdtempSync(join(tmpdir(), 'convect-guest-'));
  for (const name of ['upper', 'work', 'root']) mkdirSync(join(folder, name));
  const namespaces = ['--net', '--mount', '--pid', '--uts', '--ipc', '--fork', '--kill-child'];
  const powerOn = () => started('unshare', [...namespaces, 'bash', '-ec', POWER_ON, 'guest', folder, image]);
  let holder = await powerOn();
  const routes = [];
  let relays = [];

  const network = () => `--net=/proc/${holder.pid}/ns/net`;
  async function relay({ address, port, socket }) {
    await promisify(execFile)('nsenter', [network(), 'ip', 'address', 'replace', address, 'dev', 'lo']);
    relays.push(await started('nsenter', [network(), process.execPath, '-e', RELAY, address, `${port}`, socket]));
  }
  async function powerOff() {
    await Promise.all([...relays, holder].map(stopped));
    relays = [];
  }

  const guest = {
    /** The overlay's upper folder, which holds all that differs from the image. */
    changes: join(folder, 'upper'),
    /** Where this machine sees a path of the guest. Absolute links are not followed rightly. */
    path: (path) => `/proc/${holder.pid}/root${folder}/root${path}`,
    read: (path) => readFileSync(guest.path(path), 'utf8'),
    write(path, content, mode = 0o644) {
      mkdirSync(dirname(guest.path(path)), { recursive: true });
      writeFileSync(guest.path(path), content, { mode });
    },
    copyIn: (source, path) => cpSync(source, guest.path(path)),

    /** Runs a program, or a line for the shell. One that never ends goes with the guest. */
    run(command: string | string[], { input = '', env = {} } = {}) {
      const words = typeof command === 'string' ? ['sh', '-c', command] : command;
      const enter = ['--target', `${holder.pid}`, '--net', '--mount', '--uts', '--ipc'];
      const args = [...enter, `--pid=/proc/${holder.pid}/ns/pid_for_children`, 'chroot', `${folder}/root`, ...words];
      return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
        const options = { env: { ...ENVIRONMENT, ...env }, maxBuffer: 2 ** 26 };
        const child = execFile('nsenter', args, options, (_, stdout, stderr) =>
          resolve({ code: child.exitCode, stdout, stderr }),
        );
        child.stdin.on('error', () => {}).end(input);
      });
    },

    /** Like `run`, but it must succeed. Gives the output. */
    async sh(command: string | string[], options = {}) {
      const { code, stdout, stderr } = await guest.run(command, options);
      if (code !== 0) throw new Error(`${command} ended with ${code}:\n${stdout}\n${stderr}`);
      return stdout;
    },

    /** Lets the guest reach the test's 127.0.0.1:`to`, as its own `address`:`port`. It reaches nothing else. */
    async reach(port: number, { address = '127.0.0.1', to = port } = {}) {
      const socket = join(folder, `${routes.length}.sock`);
      const server = createServer({ allowHalfOpen: true }, (near) => {
        const far = connect({ host: '127.0.0.1', port: to, allowHalfOpen: true });
        near.on('error', () => far.destroy());
        far.on('error', () => near.destroy());
        near.pipe(far).pipe(near);
      }).listen(socket);
      const route = { address, port, socket, server };
      routes.push(route);
      await relay(route);
    },

    /** Has the real cloud-init go through a first boot with this user data. Gives what it printed. */
    async boot(userData: string | Buffer, instanceId = 'i-guest') {
      guest.write('/etc/cloud/cloud.cfg.d/99-test.cfg', CLOUD_CONFIG);
      guest.write('/var/lib/cloud/seed/nocloud/meta-data', `instance-id: ${instanceId}\nlocal-hostname: guest\n`);
      guest.write('/var/lib/cloud/seed/nocloud/user-data', userData);
      const stages = ['init --local', 'init', 'modules --mode config', 'modules --mode final'];
      const line = stages.map((stage) => `cloud-init ${stage}`).join('; ');
      return guest.sh(`(${line}) >/var/log/boot.log 2>&1; cat /var/log/boot.log`);
    },

    /** Every process is killed, and /run is emptied. The disk stays. */
    async reboot() {
      await powerOff();
      holder = await powerOn();
      for (const route of routes) await relay(route);
    },

    async [Symbol.asyncDispose]() {
      await powerOff();
      for (const { server } of routes) server.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  return guest;
}
