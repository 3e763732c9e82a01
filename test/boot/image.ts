// Disk images for the guests: the root that make-root built, with a package of the guest tools or other additions.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { startGuest } from '../e2e/guest-root.js';
import { builtFile } from '../e2e/support.js';

export const ROOT = process.env.CONVECT_TEST_BOOT;
export const IN_CONTAINERS = Boolean(process.env.CONVECT_TEST_CONTAINERS);
export const OUTPUT = join(import.meta.dirname, '../../build/boot');
export const SHELL_PORT = 2323;

export const run = async (program, ...words) => (await promisify(execFile)(program, words)).stdout;

export const ip = (line) => run('ip', ...line.split(' '));

const FILES = {
  '/etc/fstab': '/dev/vda / ext4 defaults 0 0\n',
  '/etc/resolv.conf': '',
  '/etc/apt/sources.list': 'deb [trusted=yes] file:/srv/packages ./\n',
  '/etc/cloud/cloud.cfg.d/99-test.cfg': `datasource_list: [ConfigDrive]
cloud_init_modules: [bootcmd, write-files, set_hostname]
cloud_config_modules: [runcmd]
cloud_final_modules: [package-update-upgrade-install, scripts-user, final-message]
`,
  // Emulation is ten to fifty times slower than the machines that these limits were chosen for.
  '/etc/systemd/system.conf.d/slow.conf': '[Manager]\nDefaultDeviceTimeoutSec=900\n',
  '/etc/systemd/system/service.d/slow.conf': '[Service]\nTimeoutStartSec=3000\n',
  '/etc/systemd/system/puppetserver.service.d/java.conf':
    '[Service]\nEnvironment="JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xverify:none"\n',
  // In a container, systemd passes over the devices in /etc/fstab.
  '/etc/systemd/system/volumes.service': `[Unit]
ConditionVirtualization=container
DefaultDependencies=no
Before=local-fs.target
[Service]
Type=oneshot
ExecStart=mount --all
[Install]
WantedBy=local-fs.target
`,
  // The tests look inside through this shell.
  '/etc/systemd/system/shell.socket': `[Socket]\nListenStream=${SHELL_PORT}\nAccept=yes\n[Install]\nWantedBy=sockets.target\n`,
  '/etc/systemd/system/shell@.service':
    '[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=-/bin/sh\nStandardInput=socket\nUser=root\n',
};

const PREPARE = `
systemctl enable shell.socket volumes.service
systemctl mask apt-daily.timer apt-daily-upgrade.timer e2scrub_reap.service getty.target puppet.service systemd-hwdb-update.service
systemctl mask systemd-binfmt.service systemd-pstore.service dev-hugepages.mount sys-kernel-debug.mount sys-kernel-tracing.mount
systemctl mask e2scrub_all.timer fstrim.timer dpkg-db-backup.timer ldconfig.service systemd-journal-catalog-update.service
rm -f /etc/apt/sources.list.d/* /etc/machine-id && touch /etc/machine-id
apt-get update
export DEBIAN_FRONTEND=noninteractive
`;

/** `given` maps paths in the guest to files of this machine, and `script` then runs in the root. Each image is made once. */
export async function imageWith(given = {}, script = '') {
  const hash = createHash('sha256').update(JSON.stringify([ROOT, FILES, PREPARE, script, Object.keys(given)]));
  for (const file of Object.values(given)) hash.update(readFileSync(file));
  const image = join(OUTPUT, `${hash.digest('hex').slice(0, 12)}.${IN_CONTAINERS ? 'layer' : 'img'}`);
  if (existsSync(image)) return image;
  mkdirSync(OUTPUT, { recursive: true });
  await using root = await startGuest({ base: ROOT });
  for (const [path, content] of Object.entries(FILES)) root.write(path, content);
  for (const [path, file] of Object.entries(given)) root.copyIn(file, path);
  await root.sh(['sh', '-ec', `${PREPARE}${script}\numount -l /run /dev /sys /proc`]);
  const draft = `${image}.${process.pid}`;
  if (IN_CONTAINERS) await run('cp', '-a', root.changes, draft);
  else await run('mkfs.ext4', '-q', '-d', root.path('/'), draft, '4G');
  renameSync(draft, image);
  return image;
}

export const stockImage = () => imageWith();

/** `form` is `full` or `slim`. apt brings the distribution's Node.js if the package asks for it. */
export async function imageWithTools(form) {
  const deb = await builtFile('.deb', { isSlim: form === 'slim' });
  return imageWith({ '/run/tools.deb': deb }, 'apt-get install -y /run/tools.deb');
}

export const bootFile = (prefix) =>
  join(
    ROOT,
    'boot',
    readdirSync(join(ROOT, 'boot')).find((name) => name.startsWith(prefix)),
  );
