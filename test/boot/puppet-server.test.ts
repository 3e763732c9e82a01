import { expect, test } from 'vitest';
import { hot } from '../api/support.js';
import { imageWith, stockImage } from './image.js';
import { shipped, startCloud } from './support.js';

const puppet = {
  settings: { dns_alt_names: 'puppet.example.com' },
  autosign: ['*.example.com'],
  manifest: 'node default { file { "/from-puppet": content => $trusted["certname"] } }',
};
const template = hot({
  puppet: {
    type: shipped('templates/puppet-server.yaml'),
    properties: {
      name: 'puppet',
      image: 'debian',
      flavor: 'm1.medium',
      networks: [{ network: 'private' }],
      user_data: '#!/bin/sh\ntouch /from-user-data\n',
      timeout: 3000,
    },
    metadata: { puppet },
  },
});

test("the Puppet server signs an agent's certificate, and gives it the site's manifest", async () => {
  const cloud = await startCloud(await stockImage());
  await cloud.up('puppet', template);
  const [machine] = cloud.machines();
  await machine.sh(`test -e /from-user-data
echo '${machine.address} puppet.example.com' >>/etc/hosts
puppet agent --test --server puppet.example.com --certname node.example.com --ssldir /root/ssl --http_read_timeout 1h || [ $? = 2 ]`);
  expect(await machine.sh('cat /from-puppet')).toBe('node.example.com');
  await cloud.down('puppet');
});

test('a Puppet server that cannot be installed says why', async () => {
  const cloud = await startCloud(await imageWith({}, ': >/etc/apt/sources.list'));
  expect(await cloud.failure('broken-puppet', template)).toMatch(
    /Its output ends: .*puppetserver.service does not exist/s,
  );
});
