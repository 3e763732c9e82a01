// How many calls Convect makes. The sandbox counts them.
import { expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';

const UNLIMITED = { compute: { instances: -1, cores: -1, ram: -1 }, network: { port: -1 } };

function fleet(count) {
  const unit = (n) => ({
    [`port${n}`]: { type: 'OS::Neutron::Port', properties: { network: { get_resource: 'net' } }, depends_on: 'subnet' },
    [`server${n}`]: {
      type: 'OS::Nova::Server',
      properties: { image: 'cirros', flavor: 'm1.tiny', networks: [{ port: { get_resource: `port${n}` } }] },
    },
  });
  const shared = {
    net: { type: 'OS::Neutron::Net' },
    subnet: { type: 'OS::Neutron::Subnet', properties: { network: { get_resource: 'net' }, cidr: '10.9.0.0/16' } },
  };
  const resources = Object.assign(shared, ...Array.from({ length: count }, (_, n) => unit(n)));
  return { heat_template_version: '2021-04-16', resources };
}

function countCalls(sandbox) {
  const calls = [];
  sandbox.cloud.intercept(({ method, path }) => void calls.push(`${method} ${path}`));
  return calls;
}

test('an apply does not look up again what its plan has just looked up', async () => {
  await using sandbox = await startSandbox();
  const calls = countCalls(sandbox);
  await sandbox.up('web', fleet(2));
  expect(calls.filter((call) => /\/flavors$/.test(call))).toHaveLength(1);
});

test('drift reads by lists, and still sees each change and each loss', async () => {
  await using sandbox = await startSandbox({ seed: { quotas: UNLIMITED } });
  const stack = await sandbox.up('web', fleet(40));
  const compute = (await sandbox.session()).service('compute');
  const pathOf = (name) => `/servers/${stack.resource(name).physicalId}`;
  const drift = async () => {
    const { changes } = await sandbox.stacks.plan('web', { repair: true });
    return changes.map(({ path, action }) => `${action} ${path}`).sort();
  };
  const calls = countCalls(sandbox);
  expect(await drift()).toEqual([]);
  expect(calls.length).toBeLessThan(40);

  await compute.post(`${pathOf('server7')}/metadata`, { metadata: { by: 'hand' } });
  await compute.delete(pathOf('server9'));
  await expect.poll(drift).toEqual(['create server9', 'update server7']);
});
