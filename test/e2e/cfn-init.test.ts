import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { guestWithTools, mockFor } from './support.js';

const INIT = 'AWS::CloudFormation::Init';
const apply = (guest, config, more = {}) =>
  guest.run('/opt/aws/bin/cfn-init -', { input: JSON.stringify({ [INIT]: { config }, ...more }) });
async function mustApply(...given) {
  const { code, stderr } = await apply(...given);
  expect(code, stderr).toBe(0);
  return stderr;
}

const ARCHIVES = `
mkdir -p /srv/a/bin && cd /srv/a && echo hello >bin/run && chmod 755 bin/run && ln -s bin/run link
tar czf ../gz . && tar cjf ../bz2 . && tar cJf ../xz . && python3 -m zipfile -c ../zip.zip bin
`;

test('makes accounts, unpacks sources, writes files and runs commands, in that order', async () => {
  const guest = await guestWithTools();
  await guest.sh(ARCHIVES);
  const login = `Basic ${btoa('me:secret')}`;
  const { url } = await mockFor(guest, ({ path, headers }) => {
    if (path === '/moved') return [302, '', { location: '/gz' }];
    if (path === '/private/page') return headers.authorization === login ? 'Dear {{who}}' : [401];
    return headers.authorization ? [400] : readFileSync(guest.path(`/srv${path}`));
  });
  const config = {
    commands: {
      b: { command: 'echo "b $WORD $PWD" >>/order', env: { WORD: 'w' }, cwd: '/app/gz' },
      a: { command: ['sh', '-c', 'cat /etc/app/page >/order; echo " $0" >>/order', '$(literal)'] },
      c: { command: 'echo c >>/order', test: 'false' },
      d: { command: 'exit 3', ignoreErrors: 'true' },
      e: { command: 'sleep 1000 & echo e >>/order' },
    },
    files: {
      '/etc/app/page': {
        source: `${url}/private/page`,
        context: { who: 'you' },
        owner: 'app',
        group: 'web',
        mode: '000640',
      },
      '/etc/app/json': { content: { a: [1] } },
      '/etc/app/bytes': { content: btoa('decoded'), encoding: 'base64' },
      '/etc/app/link': { content: '/etc/app/json', mode: '120777' },
    },
    sources: {
      '/app/gz': `${url}/moved`,
      '/app/bz2': `${url}/bz2`,
      '/app/xz': `${url}/xz`,
      '/app/zip': `${url}/zip.zip`,
    },
    users: { app: { uid: '450', groups: ['web'], homeDir: '/app' } },
    groups: { web: { gid: 451 }, app: {} },
  };
  const logins = { site: { type: 'basic', username: 'me', password: 'secret', uris: [`${url}/private/`] } };
  const more = { 'AWS::CloudFormation::Authentication': logins };
  await mustApply(guest, config, more);

  expect(guest.read('/order')).toBe('Dear you $(literal)\nb w /app/gz\ne\n');
  expect(await guest.sh('stat -c "%u %g %a" /etc/app/page; id -nG app; cat /etc/app/link /etc/app/bytes')).toBe(
    '450 451 640\napp web\n{"a":[1]}decoded',
  );
  expect(await guest.sh('cd /app; cat gz/link bz2/link xz/link; stat -c %a zip/bin/run')).toBe(
    'hello\nhello\nhello\n755\n',
  );
  expect(await mustApply(guest, config, more)).not.toMatch(/Writing|Adding|Linking/);
});

test('a failed command stops the rest, a mistake stops everything, and names reach no shell', async () => {
  const guest = await guestWithTools();
  const failed = await apply(guest, {
    commands: { a: { command: 'echo why >&2; exit 4' }, b: { command: 'touch /late' } },
  });
  expect(failed).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('The command a failed with status 4.\nwhy'),
  });
  const mistaken = await apply(guest, { files: { '/early': { content: 'x' } }, services: { upstart: {} } });
  expect(mistaken).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('services.upstart is not an init system'),
  });
  const name = 'x; touch /shell; $(touch /shell)';
  const sections = [
    { users: { [name]: {} } },
    { groups: { [name]: {} } },
    { packages: { zypper: { [name]: [] } } },
    { files: { '/owned': { content: 'x', owner: name } } },
    { services: { systemd: { [name]: { enabled: true } } } },
  ];
  for (const config of sections) expect((await apply(guest, config)).code).toBe(1);
  expect(await guest.sh('ls /')).not.toMatch(/late|early|shell|owned/);
});

const REPOSITORIES = String.raw`
set -e; mkdir -p /srv/repo; cd /srv/repo
for version in 1 2; do
  mkdir -p d/DEBIAN
  printf 'Package: demo\nVersion: %s\nArchitecture: all\nMaintainer: m\nDescription: d\n' $version >d/DEBIAN/control
  dpkg-deb -b d demo$version.deb
  { cat d/DEBIAN/control; echo "Filename: demo$version.deb"; echo "Size: $(stat -c %s demo$version.deb)"
    echo "SHA256: $(sha256sum <demo$version.deb | cut -c-64)"; echo; } >>Packages
done
rm -f /etc/apt/sources.list.d/*; echo 'deb [trusted=yes] file:/srv/repo ./' >/etc/apt/sources.list
for name in by-rpm by-dnf by-yum by-zypper; do
  printf 'Name: %s\nVersion: 1\nRelease: 1\nSummary: s\nLicense: l\nBuildArch: noarch\n%%description\nd\n%%files\n' $name >spec
  rpmbuild -bb --define '_rpmdir /srv/repo' spec
done
createrepo_c .
mkdir -p /etc/yum.repos.d /etc/zypp/repos.d /etc/dnf/vars; echo 1 >/etc/dnf/vars/releasever
printf '[local]\nname=local\nbaseurl=file:///srv/repo\nenabled=1\ngpgcheck=0\n' | tee /etc/yum.repos.d/local.repo >/etc/zypp/repos.d/local.repo
# Debian's rpm keeps its database in the home folder, where zypper does not look.
mkdir -p /etc/rpm; echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
`;

/** A real init script, which records what it is told. */
const SERVICE = `#!/bin/sh
### BEGIN INIT INFO
# Provides: demo
# Default-Start: 2 3 4 5
# Default-Stop: 0 1 6
### END INIT INFO
case $1 in status) exec test -e /run/demo;; stop) rm /run/demo;; *) touch /run/demo;; esac
echo $1 >>/told
`;

test('installs with the real apt, rpm, dnf and zypper, and restarts a service only for a change', async () => {
  const guest = await guestWithTools();
  await guest.sh(REPOSITORIES);
  const { url } = await mockFor(guest, ({ path }) => readFileSync(guest.path(`/srv/repo/noarch${path}`)));
  const rpms = {
    rpm: { one: `${url}/by-rpm-1-1.noarch.rpm` },
    dnf: { 'by-dnf': [] },
    yum: { 'by-yum': '1' },
    zypper: { 'by-zypper': [] },
  };
  await mustApply(guest, { packages: rpms });
  expect(await guest.sh('rpm -qa --qf "%{NAME}\\n" | sort')).toBe('by-dnf\nby-rpm\nby-yum\nby-zypper\n');
  expect(await mustApply(guest, { packages: rpms })).not.toContain('Installing');

  guest.write('/etc/init.d/demo', SERVICE, 0o755);
  const config = (version, content, ensureRunning = true) => ({
    packages: { apt: { demo: [version] } },
    files: { '/etc/demo': { content } },
    services: { sysvinit: { demo: { ensureRunning, files: ['/etc/demo'], packages: { apt: ['demo'] } } } },
  });
  for (const each of [config('1', 'a'), config('1', 'a'), config('1', 'b'), config('2', 'b'), config('2', 'b', false)])
    await mustApply(guest, each);
  expect(guest.read('/told')).toBe('start\nrestart\nrestart\nstop\n');
  expect(await guest.sh('dpkg-query -W demo')).toBe('demo\t2\n');
});

const LIBRARIES = String.raw`
set -e; mkdir -p /srv/lib/demo-1.dist-info; cd /srv/lib
printf 'Metadata-Version: 2.1\nName: demo\nVersion: 1\n' >demo-1.dist-info/METADATA
printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >demo-1.dist-info/WHEEL
touch demo.py demo-1.dist-info/RECORD
python3 -m zipfile -c demo-1-py3-none-any.whl demo.py demo-1.dist-info
printf '[install]\nno-index = true\nfind-links = /srv/lib\n' >/etc/pip.conf
echo 'Gem::Specification.new("demo", "1.0") { |s| s.summary = "s"; s.authors = ["a"] }' >demo.gemspec
gem build demo.gemspec; echo 'install: --local' >/etc/gemrc
`;

test('installs with the real gem and pip, once', async () => {
  const guest = await guestWithTools();
  await guest.sh(LIBRARIES);
  const input = JSON.stringify({
    [INIT]: { config: { packages: { python: { demo: '1' }, rubygems: { demo: ['1.0'] } } } },
  });
  const init = () => guest.sh('cd /srv/lib && cfn-init - 2>&1', { input });
  await init();
  expect(await guest.sh('python3 -c "import demo" && gem list -e demo')).toBe('demo (1.0)\n');
  expect(await init()).not.toContain('Installing');
});

test('enables a unit with the real systemctl, and asks a running systemd to reload, start and restart', async () => {
  const guest = await guestWithTools();
  await mustApply(guest, { services: { systemd: { 'cfn-hup': { enabled: true } } } });
  expect(await guest.sh('systemctl is-enabled cfn-hup convect-agent')).toBe('enabled\nenabled\n');

  // No systemd runs in this root, so a script stands in for it.
  await guest.sh('mkdir -p /run/systemd/system');
  guest.write(
    '/usr/local/bin/systemctl',
    '#!/bin/sh\n[ $1 != is-active ] || exec test $2 = up\necho "$@" >>/told',
    0o755,
  );
  const service = { ensureRunning: 'true', commands: ['go'] };
  await mustApply(guest, {
    commands: { go: { command: 'true' } },
    services: { sysvinit: { up: service, down: service } },
  });
  expect(guest.read('/told')).toBe('daemon-reload\nstart down\nrestart up\n');
});
