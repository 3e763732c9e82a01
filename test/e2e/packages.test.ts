import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { builtFile, guestWithTools, IS_SLIM, PACKAGE, stockGuest } from './support.js';

const TOOLS = ['cfn-init', 'cfn-signal', 'cfn-get-metadata', 'cfn-hup', 'convect-agent'];
const AWS_PATHS = 'cfn-get-metadata\ncfn-hup\ncfn-init\ncfn-signal\n';

test.skipIf(IS_SLIM)(
  'rpm installs into an empty root, where the tools run with only the C and C++ libraries',
  async () => {
    const guest = await stockGuest();
    guest.copyIn(await builtFile('.rpm'), '/run/tools.rpm');
    await guest.sh('mkdir /empty && rpm --root /empty -i /run/tools.rpm && systemd-tmpfiles --root /empty --create');
    const libraries = await guest.sh("ldd /empty/usr/bin/convect-guest | grep -o '/[^ ]*'");
    expect(libraries).toMatch(/^(\S+\/(ld-linux\S*|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+))\.so\S*\n)+$/);
    await guest.sh(['cp', '--parents', ...libraries.trim().split('\n'), '/empty']);
    await guest.sh('mkdir -p /empty/var/log');
    for (const tool of TOOLS)
      expect(await guest.sh(`chroot /empty /usr/bin/${tool} --help`)).toContain(`Usage: ${tool}`);
    const input = JSON.stringify({
      'AWS::CloudFormation::Init': { config: { files: { '/made': { content: 'here' } } } },
    });
    await guest.sh('chroot /empty /opt/aws/bin/cfn-init -', { input });
    expect(guest.read('/empty/made')).toBe('here');

    await guest.sh('rpm -i /run/tools.rpm');
    expect(await guest.sh('ls /opt/aws/bin; systemctl is-enabled convect-agent')).toBe(`${AWS_PATHS}enabled\n`);
    expect(await guest.sh('rpm -e convect-guest && ls /opt/aws/bin')).toBe('');
  },
);

test('the .deb holds only /usr, brings valid units, and goes again cleanly', async () => {
  const guest = await guestWithTools();
  expect((await guest.run('node --version')).stdout).toMatch(IS_SLIM ? /^v18\./ : /^$/);
  expect(await guest.sh(`dpkg -L ${PACKAGE}`)).toMatch(/^\/\.\n(\/usr.*\n)+$/);
  expect(await guest.sh('ls /opt/aws/bin')).toBe(AWS_PATHS);
  expect(await guest.run('systemd-analyze verify convect-agent.service cfn-hup.service')).toMatchObject({
    code: 0,
    stderr: '',
  });
  expect(await guest.run('convect-agent')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Nothing to poll'),
  });
  await guest.sh(`dpkg -r ${PACKAGE}`);
  expect(await guest.sh('find /opt/aws/bin /etc/systemd -name "cfn-*" -o -name "convect*"')).toBe('');
});

test.runIf(IS_SLIM).each([
  ['.deb', 'dpkg -i', 'dpkg -i'],
  // rpm does not know of what Debian has installed.
  ['.rpm', 'rpm -i', 'rpm -i --nodeps'],
])('the slim %s is under 1 MB, asks for Node.js, and runs on it', async (ending, install, installBesideNode) => {
  const file = await builtFile(ending, { isSlim: true });
  expect(statSync(file).size).toBeLessThan(1_000_000);
  const [bare, guest] = await Promise.all([stockGuest(), stockGuest({ hasNode: true })]);
  for (const each of [bare, guest]) each.copyIn(file, `/run/tools${ending}`);
  await bare.sh('dpkg --remove --force-depends nodejs');
  expect(await bare.run(`${install} /run/tools${ending}`)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/nodejs.*>= 18\.18/),
  });
  await guest.sh(`${installBesideNode} /run/tools${ending}`);
  expect(await guest.sh('ls /opt/aws/bin; systemctl is-enabled convect-agent')).toBe(`${AWS_PATHS}enabled\n`);
  for (const tool of TOOLS)
    expect(await guest.run(`${tool} --help`)).toMatchObject({
      stdout: expect.stringContaining(`Usage: ${tool}`),
      stderr: '',
    });
});

test.runIf(IS_SLIM)('each .deb takes the place of the other', async () => {
  const guest = await guestWithTools();
  guest.copyIn(await builtFile('.deb'), '/run/full.deb');
  for (const [file, name] of [
    ['full', 'convect-guest'],
    ['tools', PACKAGE],
  ]) {
    await guest.sh(`dpkg -i /run/${file}.deb`);
    expect(await guest.sh('dpkg -S /usr/bin/cfn-init; ls /opt/aws/bin; systemctl is-enabled convect-agent')).toBe(
      `${name}: /usr/bin/cfn-init\n${AWS_PATHS}enabled\n`,
    );
  }
});
