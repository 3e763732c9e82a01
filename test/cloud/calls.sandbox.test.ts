// How many calls Convect makes. The sandbox counts them.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';

const UNLIMITED = { compute: { instances: -1, cores: -1, ram: -1 }, network: { port: -1 } };
const PORTS = { path: '/ports', item: 'port', items: 'ports', filtersById: true };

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
  expect(calls.filter((call) => /flavors|images|compute.*limits/.test(call)).sort()).toEqual([
    'GET /compute/v2.1/flavors/detail',
    'GET /compute/v2.1/limits',
    'GET /image/v2/images',
  ]);
});

test('a plan never relies on what an earlier one has read', async () => {
  await using sandbox = await startSandbox();
  expect((await sandbox.plan('web', fleet(1))).valid).toBe(true);
  sandbox.cloud.intercept(async ({ path }, proceed) => {
    const reply = await proceed();
    if (path.endsWith('/images')) for (const image of reply.body.images) image.status = 'deactivated';
    return reply;
  });
  await expect(sandbox.changes('web', fleet(1))).rejects.toThrow('is deactivated');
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

test('a delete reads a server for the gate, for its volumes, and to see it gone', async () => {
  await using sandbox = await startSandbox();
  await sandbox.up('web', fleet(1));
  const calls = countCalls(sandbox);
  await sandbox.down('web');
  expect(calls.filter((call) => /^GET .*\/servers\/[^/]+$/.test(call))).toHaveLength(3);
});

test('reads that come during a call share the next one, which sees what has changed meanwhile', async () => {
  await using sandbox = await startSandbox();
  const stack = await sandbox.up('web', fleet(4));
  const network = (await sandbox.session()).service('network');
  const ids = [0, 1, 2, 3].map((n) => stack.resource(`port${n}`).physicalId);
  const nameOf = async (id) => (await network.poll(PORTS, id)).name;

  let answer;
  const stopHolding = sandbox.cloud.intercept(async (_request, proceed) => {
    stopHolding();
    const reply = await proceed();
    await new Promise((resolve) => {
      answer = resolve;
    });
    return reply;
  });
  const first = nameOf(ids[0]);
  await expect.poll(() => answer).toBeDefined();
  for (const id of ids) await network.put(`/ports/${id}`, { port: { name: 'renamed' } });
  const reads = countCalls(sandbox);
  const names = [];
  for (const id of ids) {
    names.push(nameOf(id));
    await sleep(10);
  }
  // The first call is still not answered, and must not hold these up for good.
  const seen = await Promise.all(names).finally(answer);
  expect(seen).toEqual(ids.map(() => 'renamed'));
  expect(await first).not.toBe('renamed');
  expect(reads.length).toBeLessThan(ids.length);
});
