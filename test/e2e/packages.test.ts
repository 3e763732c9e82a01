import { expect, test } from 'vitest';
import { builtFile, guestWithTools, stockGuest } from './support.js';

const TOOLS = ['cfn-init', 'cfn-signal', 'cfn-get-metadata', 'cfn-hup', 'convect-agent'];
const AWS_PATHS = 'cfn-get-metadata\ncfn-hup\ncfn-init\ncfn-signal\n';

test('rpm installs into an empty root, where the tools run with only the C and C++ libraries', async () => {
  const guest = await stockGuest();
  guest.copyIn(await builtFile('.rpm'), '/run/tools.rpm');
  await guest.sh('mkdir /empty && rpm --root /empty -i /run/tools.rpm && systemd-tmpfiles --root /empty --create');
  const libraries = await guest.sh("ldd /empty/usr/bin/convect-guest | grep -o '/[^ ]*'");
  expect(libraries).toMatch(/^(\S+\/(ld-linux\S*|lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+))\.so\S*\n)+$/);
  await guest.sh(['cp', '--parents', ...libraries.trim().split('\n'), '/empty']);
  await guest.sh('mkdir -p /empty/var/log');
  for (const tool of TOOLS) expect(await guest.sh(`chroot /empty /usr/bin/${tool} --help`)).toContain(`Usage: ${tool}`);
  const input = JSON.stringify({
    'AWS::CloudFormation::Init': { config: { files: { '/made': { content: 'here' } } } },
  });
  await guest.sh('chroot /empty /opt/aws/bin/cfn-init -', { input });
  expect(guest.read('/empty/made')).toBe('here');

  await guest.sh('rpm -i /run/tools.rpm');
  expect(await guest.sh('ls /opt/aws/bin; systemctl is-enabled convect-agent')).toBe(`${AWS_PATHS}enabled\n`);
  expect(await guest.sh('rpm -e convect-guest && ls /opt/aws/bin')).toBe('');
});

test('the .deb holds only /usr, brings valid units, and goes again cleanly', async () => {
  const guest = await guestWithTools();
  expect((await guest.run('command -v node nodejs')).stdout).toBe('');
  expect(await guest.sh('dpkg -L convect-guest')).toMatch(/^\/\.\n(\/usr.*\n)+$/);
  expect(await guest.sh('ls /opt/aws/bin')).toBe(AWS_PATHS);
  expect(await guest.run('systemd-analyze verify convect-agent.service cfn-hup.service')).toMatchObject({
    code: 0,
    stderr: '',
  });
  expect(await guest.run('convect-agent')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Nothing to poll'),
  });
  await guest.sh('dpkg -r convect-guest');
  expect(await guest.sh('find /opt/aws/bin /etc/systemd -name "cfn-*" -o -name "convect*"')).toBe('');
});
