import { expect, test } from 'vitest';
import { hot, network, startWorld } from './support.js';

const inner = hot(
  { net: network({ get_param: 'name' }) },
  { parameters: { name: { type: 'string' } }, outputs: { name: { value: { get_attr: ['net', 'name'] } } } },
);
const outer = (name, more = {}) =>
  hot(
    {
      far: { type: 'OS::Heat::Stack', properties: { template: JSON.stringify(inner), parameters: { name }, ...more } },
    },
    { outputs: { name: { value: { get_attr: ['far', 'outputs', 'name'] } } } },
  );

/** The sandbox's catalog leads to the service, and the sandbox's own engine is its client. */
async function startClient() {
  const { sandbox, service, as } = await startWorld();
  const { keystone, region } = await as('admin');
  const { id } = (await keystone.post('/services', { service: { type: 'orchestration' } })).service;
  const url = `${service.url}/v1/%(project_id)s`;
  await keystone.post('/endpoints', { endpoint: { service_id: id, interface: 'public', url, region_id: region } });
  const api = await as('demo');
  return { sandbox, api, remoteStacks: async () => (await api.call('GET', '/stacks')).json.stacks };
}

test("another engine's stack is created, updated and deleted with the one that holds it", async () => {
  const { sandbox, remoteStacks } = await startClient();
  const created = await sandbox.up('near', outer('one'));
  expect(created).toMatchObject({ status: 'CREATE_COMPLETE', outputs: { name: 'one' } });
  expect(await sandbox.changes('near', outer('one'))).toEqual([]);
  expect(await sandbox.up('near', outer('two'))).toMatchObject({ status: 'UPDATE_COMPLETE', outputs: { name: 'two' } });
  expect(await remoteStacks()).toMatchObject([{ id: created.resource('far').physicalId }]);
  expect((await sandbox.down('near')).status).toBe('DELETE_COMPLETE');
  expect(await remoteStacks()).toEqual([]);
});

test("a literal for the remote template's hidden parameter is masked in a plan", async () => {
  const { sandbox } = await startClient();
  const template = JSON.stringify({ ...inner, parameters: { name: { type: 'string', hidden: true } } });
  const [{ properties }] = await sandbox.changes('near', outer('one', { template }));
  expect(properties.find(({ name }) => name === 'parameters').after).toEqual({ name: '******' });
});

test('a faulty template and a region with no engine are refused in a plan', async () => {
  const { sandbox } = await startClient();
  const template = JSON.stringify(hot({ it: { type: 'OS::No::Such' } }));
  await expect(sandbox.changes('near', outer('one', { template }))).rejects.toThrow('OS::No::Such');
  await expect(sandbox.changes('near', outer('one', { context: { region_name: 'Mars' } }))).rejects.toThrow('Mars');
});

test("a service makes a remote stack under its caller's trust", async () => {
  const { api, remoteStacks } = await startClient();
  const template = outer('one', { template: { get_file: 'inner.yaml' } });
  const path = await api.create('near', template, { files: { 'inner.yaml': JSON.stringify(inner) }, environment: {} });
  expect(await remoteStacks()).toHaveLength(2);
  await api.remove(path);
  expect(await remoteStacks()).toEqual([]);
});
