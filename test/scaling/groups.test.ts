import { expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { hot, startWorld } from '../api/support.js';
import { policy, post, scalable, watching } from './support.js';

const percent = { adjustment_type: 'percent_change_in_capacity' };

test.each([
  [7, { adjustment_type: 'exact_capacity' }, 7],
  [0, { adjustment_type: 'exact_capacity' }, 1],
  [10, percent, 6],
  [-10, percent, 4],
  [50, percent, 7],
  [-50, percent, 3],
  [10, { ...percent, min_adjustment_step: 3 }, 8],
])('an adjustment of %d with %j takes a group of five to %d', async (amount, more, size) => {
  const api = await (await startWorld()).as('demo');
  const group = watching(api, await api.create('web', scalable({ desired_capacity: 5 }, { up: policy(amount, more) })));
  await post((await group.outputs()).up);
  await group.rests(size, 1);
});

test("a chain's links are made one after another, with the same properties", async () => {
  await using sandbox = await startSandbox();
  const chain = {
    type: 'OS::Heat::ResourceChain',
    properties: { resources: ['OS::Neutron::Router', 'OS::Neutron::Net'], resource_properties: { name: 'link' } },
  };
  const order = [];
  sandbox.cloud.intercept(async ({ method, path }, proceed) => {
    const kind = method === 'POST' && /routers$|networks$/.exec(path)?.[0];
    if (kind) order.push(`start ${kind}`);
    const reply = await proceed();
    if (kind) order.push(`end ${kind}`);
    return reply;
  });
  const outputs = { names: { value: { get_attr: ['chain', 'attributes', 'name'] } } };
  expect((await sandbox.up('chain', hot({ chain }, { outputs }))).outputs).toEqual({ names: { 0: 'link', 1: 'link' } });
  expect(order).toEqual(['start routers', 'end routers', 'start networks', 'end networks']);
});
