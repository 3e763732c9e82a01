import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { loadSource } from '../../src/authoring/tosca/files.js';
import { startSandbox } from '../../src/testing/index.js';
import { bringUp, compute, service, software, solved, sourceOf } from './support.js';

const all = (...names) => Object.fromEntries(names.map((name) => [name, 'run.sh']));

test('operations and relationships become deployments in the order of the lifecycle', async () => {
  const relationship = {
    type: 'DependsOn',
    interfaces: { Configure: all('pre_configure_source', 'pre_configure_target', 'add_target', 'remove_target') },
  };
  const { resources } = await solved(
    service({
      app: software('front', all('delete', 'stop', 'start', 'configure', 'create'), {
        dependency: { node: 'db', relationship },
      }),
      db: software('back', all('create', 'configure')),
      front: compute(),
      back: compute(),
    }),
  );
  const steps = [];
  for (let name = 'app_db_remove_target_deploy'; name; name = resources[name].depends_on?.[0]) {
    const { server, actions = [] } = resources[name].properties;
    steps.unshift([name.replace('_deploy', ''), server.get_resource, ...actions].join(' '));
  }
  expect(steps).toEqual([
    'db_create back',
    'app_db_pre_configure_target back',
    'db_configure back',
    'app_create front',
    'app_db_pre_configure_source front',
    'app_configure front',
    'app_start front',
    'app_db_add_target front',
    'app_delete front DELETE',
    'app_stop front DELETE',
    'app_db_remove_target front DELETE',
  ]);
});

test("an operation's outputs reach later operations and the template's outputs", async () => {
  const create = { implementation: 'run.sh', outputs: { made: ['SELF', 'token'] } };
  const start = { implementation: 'run.sh', inputs: { token: { get_attribute: ['SELF', 'token'] } } };
  const hot = await solved(
    service(
      { s: compute(), app: { ...software('s', { create, start }), type: 'App' } },
      { outputs: { pid: { value: { get_operation_output: ['app', 'Standard', 'create', 'pid'] } } } },
      { node_types: { App: { derived_from: 'SoftwareComponent', attributes: { token: { type: 'string' } } } } },
    ),
  );
  expect(hot.resources.app_start_deploy.properties.input_values).toEqual({
    token: { get_attr: ['app_create_deploy', 'made'] },
  });
  expect(hot.resources.app_create_config.properties.outputs).toEqual([{ name: 'made' }, { name: 'pid' }]);
  expect(hot.outputs.pid.value).toEqual({ get_attr: ['app_create_deploy', 'pid'] });
});

test('a script that cannot be read is a warning, and a parameter with no default', async () => {
  const hot = await solved(service({ s: compute(), app: software('s', { create: 'gone.sh' }) }));
  expect(hot.warnings).toMatchObject([{ message: 'Cannot read gone.sh: there is no such file' }]);
  expect(hot.resources.app_create_config.properties.config).toEqual({ get_param: 'gone_sh' });
  expect(hot.parameters.gone_sh).not.toHaveProperty('default');
});

const farm = service(
  {
    net: { type: 'Network', properties: { cidr: '10.9.0.0/24' } },
    port: { type: 'Port', requirements: [{ link: 'net' }, { binding: 'vm' }] },
    disk: { type: 'BlockStorage', properties: { size: '2000 MB' } },
    vm: compute({}, {}, { requirements: [{ local_storage: 'disk' }] }),
    web: {
      ...software('vm', { create: { implementation: 'run.sh', inputs: { word: { get_input: 'word' } } } }),
      type: 'WebServer',
      capabilities: { data_endpoint: { properties: { port: 8080 } } },
    },
    front: {
      type: 'LoadBalancer',
      capabilities: { client: { properties: { protocol: 'http' } } },
      requirements: [{ application: 'web' }],
    },
    bucket: { type: 'ObjectStorage', properties: { name: 'pages', maxsize: '1 GB' } },
  },
  {
    inputs: { word: { type: 'string', default: 'hello' } },
    policies: [
      {
        pool: {
          type: 'Scaling',
          targets: ['web'],
          properties: { min_instances: 2, max_instances: 4 },
          triggers: { idle: { metric: 'cpu', condition: { threshold: 10, comparison_operator: 'lt', period: '5 m' } } },
        },
      },
    ],
    outputs: {
      members: { value: { get_attribute: ['vm', 'private_address'] } },
      front: { value: { get_attribute: ['front', 'public_address'] } },
    },
  },
);

test('a scaled server takes its port, volume, software and pool membership with it', async () => {
  const { resources, nested } = await solved(farm);
  expect(Object.keys(load(nested['pool_group.yaml']).resources).sort()).toEqual(
    'disk front_web_member port vm vm_disk_attachment web_create_config web_create_deploy'.split(' '),
  );
  expect(resources.idle.properties).toMatchObject({
    granularity: 300,
    alarm_actions: [{ get_attr: ['pool_scale_in', 'alarm_url'] }],
  });
  expect(resources.bucket.properties).toEqual({ name: 'pages', 'X-Container-Meta': { 'Quota-Bytes': 1e9 } });

  await using sandbox = await startSandbox();
  const { outputs } = await bringUp(sandbox, 'farm', sourceOf(farm));
  const inside = expect.stringMatching(/^10\.9\.0\./);
  expect(outputs).toEqual({ members: [inside, inside], front: expect.stringMatching(/^203\.0\.113\./) });
  expect(await sandbox.list('volumes')).toMatchObject([{ size: 2 }, { size: 2 }]);
  await sandbox.wait(await sandbox.stacks.down('farm'));
  expect(await sandbox.list('servers')).toEqual([]);
}, 60_000);

test("a server on the project's network gets the public address that an output asks for", async () => {
  await using sandbox = await startSandbox();
  const outputs = Object.fromEntries(
    ['private', 'public'].map((kind) => [kind, { value: { get_attribute: ['s', `${kind}_address`] } }]),
  );
  expect((await bringUp(sandbox, 'one', sourceOf(service({ s: compute() }, { outputs })))).outputs).toEqual({
    private: expect.stringMatching(/^192\.0\.2\./),
    public: expect.stringMatching(/^203\.0\.113\./),
  });
});

test('the example goes up, with its server sized for the software that is put on it', async () => {
  await using sandbox = await startSandbox();
  const stack = await bringUp(sandbox, 'web', await loadSource('examples/tosca/web.yaml'));
  expect(stack.outputs.url).toMatch(/^http:\/\/203\.0\.113\./);
  expect((await sandbox.stacks.show('web')).parameters.tosca_solution).toContain('m1.small');
});
