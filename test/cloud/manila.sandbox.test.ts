import { expect, test } from 'vitest';
import { realCloud } from '../support/target.js';
import { inspector } from './services.js';
import { attr, hot, network, newSandboxStack, os, ref } from './support.js';

test.skipIf(realCloud)('a share with its type and network is made, changed in place and deleted', async () => {
  const stack = await newSandboxStack({ user: 'admin', delays: { share: 30 } });
  const template = (isFirst) =>
    hot(
      {
        ...network(),
        directory: os('Manila::SecurityService', {
          name: 'ldap',
          type: 'ldap',
          password: 'secret',
          user: `${isFirst}`,
        }),
        shareNet: os('Manila::ShareNetwork', {
          neutron_subnet: ref('subnet'),
          security_services: isFirst ? [ref('directory')] : [],
        }),
        kind: os('Manila::ShareType', {
          name: 'fast',
          driver_handles_share_servers: true,
          extra_specs: isFirst ? { a: 1 } : { b: 'x' },
        }),
        share: os('Manila::Share', {
          share_protocol: 'GlusterFS',
          size: 2,
          share_type: ref('kind'),
          share_network: ref('shareNet'),
          name: `files-${isFirst}`,
          description: `first: ${isFirst}`,
          metadata: isFirst ? { a: 'b' } : { c: 'd' },
          access_rules: [{ access_type: 'ip', access_to: '10.1.0.0/24', ...(!isFirst && { access_level: 'ro' }) }],
        }),
      },
      { paths: attr('share', 'export_locations'), cidr: attr('shareNet', 'cidr') },
    );
  const { shown, api, pathOf, expectAllDeleted } = inspector(stack, 'shared-file-system', {
    directory: '/security-services',
    shareNet: '/share-networks',
    kind: '/types',
    share: '/shares',
  });
  const attached = () =>
    api.list('/security-services', 'security_services', { query: { share_network_id: stack.id('shareNet') } });
  const { outputs } = await stack.up(template(true));
  expect(outputs).toEqual({ paths: [expect.stringContaining(stack.id('share'))], cidr: '10.1.0.0/24' });
  expect(await attached()).toHaveLength(1);

  expect((await stack.up(template(false))).replaced).toEqual([]);
  expect(await attached()).toEqual([]);
  expect(await shown('directory')).toMatchObject({ user: 'false', description: '' });
  expect(await shown('shareNet')).toMatchObject({ neutron_net_id: stack.id('net') });
  expect(Object.keys((await shown('kind')).extra_specs).sort()).toEqual([
    'b',
    'driver_handles_share_servers',
    'snapshot_support',
  ]);
  expect(await shown('share')).toMatchObject({
    name: 'files-false',
    description: 'first: false',
    metadata: { c: 'd' },
  });
  expect(await api.post(`${pathOf('share')}/action`, { access_list: null })).toMatchObject({
    access_list: [{ access_level: 'ro' }],
  });

  await api.post(`${pathOf('share')}/action`, { allow_access: { access_type: 'ip', access_to: '0.0.0.0/0' } });
  expect(await stack.drift()).toEqual(['update share access_rules']);
  await stack.repair();
  await expectAllDeleted();
});
