import { expect, test } from 'vitest';
import { startTarget } from '../support/target.js';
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
        server: compute(host, { distribution: 'cirros' }, { requirements: [{ local_storage: 'disk' }] }),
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
  const { volume } = await cloud.service('block-storage').get(`/volumes/${stack.resource('disk').physicalId}`);
  expect(volume.attachments).toMatchObject([{ server_id: server.id }]);
  expect((await bringUp(target, 'tosca', template({ num_cpus: 1 }))).changes).toEqual([]);
  expect((await target.down('tosca')).status).toBe('DELETE_COMPLETE');
}, 600_000);
