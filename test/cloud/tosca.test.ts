import { expect, test } from 'vitest';
import { startTarget } from '../support/target.js';
import { aspect, descriptor, link, point, policy, storage, vdu } from '../tosca/nfv-support.js';
import { bringUp, compute, service, sourceOf } from '../tosca/support.js';

const template = (host) =>
  sourceOf(
    service(
      {
        net: { type: 'Network', properties: { cidr: '10.31.0.0/24' } },
        port: {
          type: 'Port',
          properties: { ip_address: '10.31.0.7' },
          requirements: [{ link: 'net' }, { binding: 'server' }],
        },
        disk: { type: 'BlockStorage', properties: { size: '1 GB' } },
        server: {
          type: 'Compute',
          capabilities: {
            ...compute(host, { distribution: 'cirros' }).capabilities,
            endpoint: { properties: { port: 22 } },
          },
          requirements: [{ local_storage: 'disk' }],
        },
      },
      { outputs: { address: { value: { get_attribute: ['server', 'private_address'] } } } },
    ),
  );

test('a server, a network, a port and a volume go up from TOSCA, and an update keeps the choices', async () => {
  await using target = await startTarget();
  const cloud = await target.session();
  const stack = await bringUp(target, 'tosca', template({ num_cpus: 2 }));
  expect(stack.outputs).toEqual({ address: '10.31.0.7' });
  const { server } = await cloud.service('compute').get(`/servers/${stack.resource('server').physicalId}`);
  expect(server.flavor.vcpus).toBe(2);
  const { port } = await cloud.service('network').get(`/ports/${stack.resource('port').physicalId}`);
  expect(port.security_groups).toHaveLength(2);
  expect(port.security_groups).toContain(stack.resource('server_security_group').physicalId);
  const { volume } = await cloud.service('block-storage').get(`/volumes/${stack.resource('disk').physicalId}`);
  expect(volume.attachments).toMatchObject([{ server_id: server.id }]);
  expect((await bringUp(target, 'tosca', template({ num_cpus: 1 }))).changes).toEqual([]);
  expect((await target.down('tosca')).status).toBe('DELETE_COMPLETE');
}, 600_000);

test('a VNF goes up with its storage, its link and its security rules, and solves the same again', async () => {
  await using target = await startTarget();
  const nodes = {
    a: vdu('cirros', { requirements: [{ virtual_storage: 'data' }] }),
    b: vdu(undefined, { requirements: [{ virtual_storage: 'root' }] }),
    data: storage(),
    root: storage('cirros'),
    cp_a: point('a', 'net'),
    cp_b: point('b', 'net'),
    net: link('10.32.0.0/24'),
  };
  const policies = [
    ...aspect(1, 'b'),
    policy('SecurityGroupRule', { protocol: 'icmp' }, 'cp_a', 'cp_b'),
    policy('AntiAffinityRule', { scope: 'nfvi_node' }, 'a'),
  ];
  const source = sourceOf(descriptor(nodes, { policies }));
  const stack = await bringUp(target, 'vnf', source);
  const { volume } = await (await target.session())
    .service('block-storage')
    .get(`/volumes/${stack.resource('data').physicalId}`);
  expect(volume.attachments).toMatchObject([{ server_id: stack.resource('a').physicalId }]);
  expect((await bringUp(target, 'vnf', source)).changes).toEqual([]);
  expect((await target.down('vnf')).status).toBe('DELETE_COMPLETE');
}, 600_000);
