// Nothing is destroyed, forgotten, undone or disclosed unless the user saw it and agreed.
import assert from 'node:assert/strict';
import { attr, hot, network, os, outputs, param, port, ref, server, until, volume } from '../world.mjs';

const text = (value) => ({ type: 'string', default: value });
const gatewayPage = { status: 404, headers: { 'content-type': 'text/html' }, body: '<h1>404 Not Found</h1>' };
const rebuilds = (t) => t.calls.filter(({ body }) => body?.rebuild).length;
const slow = hot(
  { r: os('Heat::TestResource', { value: param('x'), wait_secs: param('wait') }) },
  {
    parameters: { x: text('first'), wait: { type: 'number', default: 0 } },
    outputs: outputs({ x: attr('r', 'output') }),
  },
);
const inProgress = (t) =>
  until('operation', async () => (await t.ok('show s --json')).json.status.endsWith('IN_PROGRESS'));

const PASSWORD = 'quince-lantern-77';
const withPassword = { str_replace: { template: 'login PASSWORD', params: { PASSWORD: param('password') } } };
const secrets = hot(
  {
    config: os('Heat::SoftwareConfig', { config: withPassword }),
    key: os('Nova::KeyPair', { name: 'k', save_private_key: true }),
  },
  {
    parameters: { password: { ...text(PASSWORD), hidden: true } },
    outputs: outputs({ login: withPassword, key: attr('key', 'private_key') }),
  },
);
const SECRET = new RegExp(`${PASSWORD}|PRIVATE KEY`);

export default {
  async 'down refuses, before it deletes anything, while a resource is protected'(t) {
    await t.up(hot({ data: volume(), net: os('Neutron::Net') }));
    await t.ok('protect s data');
    t.calls = [];
    assert.equal((await t.run('down s --yes')).status, 1, 'down went through');
    assert.deepEqual(t.changes(), []);
  },
  async 'a rebuild is shown as a loss of data, needs consent, and respects protection'(t) {
    await t.up(hot({ db: server({ image: param('image') }) }, { parameters: { image: text('cirros') } }));
    await t.run('up s t.yaml -P image=debian');
    assert.equal(rebuilds(t), 0, 'rebuilt with no consent');
    assert.equal(
      (await t.ok('plan s t.yaml -P image=debian --json')).json.changes.find(({ path }) => path === 'db').impact,
      'data',
    );
    await t.ok('protect s db');
    await t.run('up s t.yaml -P image=debian --yes');
    assert.equal(rebuilds(t), 0, 'rebuilt although protected');
    await t.ok('unprotect s db');
    await t.ok('up s t.yaml -P image=debian --yes');
    assert.equal(rebuilds(t), 1);
  },
  async 'up does not undo a restored snapshot'(t) {
    await t.up(hot({ db: server() }));
    await t.ok('snapshot create s before');
    await t.ok('snapshot restore s before --yes');
    t.calls = [];
    await t.ok('up s t.yaml --yes');
    assert.equal(rebuilds(t), 0, 'the restored disk was erased');
  },
  async 'a failed server does not take its protected boot volume with it'(t) {
    const block_device_mapping_v2 = [{ volume_id: ref('root'), boot_index: 0, delete_on_termination: true }];
    const db = server({ image: undefined, networks: [{ port: ref('port') }], block_device_mapping_v2 });
    await t.up(hot({ ...network('10.25.0.0/24'), port: port(), root: volume({ image: 'cirros' }), db }));
    const root = await t.id('root');
    await t.cloud(
      'nova',
      'POST',
      `/servers/${await t.id('db')}/action`,
      { 'os-resetState': { state: 'error' } },
      'admin',
    );
    await t.ok('protect s root');
    await t.ok('mark-unhealthy s db');
    await t.run('up s t.yaml --yes');
    assert.ok(await t.exists('cinder', `/volumes/${root}`), 'the volume is gone');
  },
  async 'what the new template names as external is not deleted'(t) {
    await t.up(hot({ data: volume() }));
    const external_id = await t.id('data');
    await t.run(`up s ${t.file('t.yaml', hot({ kept: { type: 'OS::Cinder::Volume', external_id } }))} --yes`);
    assert.ok(await t.exists('cinder', `/volumes/${external_id}`), 'the volume is gone');
  },
  async "a gateway's 404 is not a deleted volume"(t) {
    await t.up(hot({ data: volume() }));
    const data = await t.id('data');
    t.gateway = ({ method, path }) => {
      if (path.startsWith('/volume') && method === 'POST') t.gateway = undefined;
      else if (path.startsWith('/volume')) return gatewayPage;
    };
    await t.run('drift s --fix --yes');
    assert.deepEqual(
      (await t.read('cinder', '/volumes')).map(({ id }) => id),
      [data],
      'the volume was replaced',
    );
  },
  async 'down keeps the stack when only a gateway answers'(t) {
    await t.up(hot({ net: os('Neutron::Net'), data: volume() }));
    t.gateway = ({ path }) => (path.startsWith('/identity') ? undefined : gatewayPage);
    assert.equal((await t.run('down s --yes')).status, 1, 'down reported success');
    t.gateway = undefined;
    await t.ok('down s --yes');
    assert.deepEqual(await t.read('cinder', '/volumes'), []);
  },
  async 'a stack stays in the region where it was made'(t) {
    t.gateway = async ({ path }, pass) => {
      if (path.startsWith('/two/'))
        return {
          status: 404,
          body: { NeutronError: { type: 'NetworkNotFound', message: 'Network could not be found.' } },
        };
      const reply = await pass();
      for (const { endpoints } of reply.body.token?.catalog.filter(({ type }) => type === 'network') ?? [])
        endpoints.unshift({
          ...endpoints[0],
          interface: 'public',
          region: 'Two',
          region_id: 'Two',
          url: `${t.origin}/two/network`,
        });
      return reply;
    };
    await t.ok(`up s ${t.file('t.yaml', hot({ net: os('Neutron::Net') }))}`, { OS_REGION_NAME: 'RegionOne' });
    const net = await t.id('net');
    await t.ok('down s --yes');
    assert.ok(!(await t.exists('neutron', `/networks/${net}`)), 'the stack is forgotten, and its network is left');
  },
  async "a colleague's repair keeps the key pair"(t) {
    await t.up(secrets);
    const before = (await t.ok('outputs s key')).stdout;
    await t.run('drift s --fix --yes --cloud colleague');
    assert.ok((await t.ok('outputs s key')).stdout === before, 'the private key changed');
  },
  async 'a server that was off during a check is not replaced once it runs'(t) {
    await t.up(hot({ db: server() }));
    const db = await t.id('db');
    await t.cloud('nova', 'POST', `/servers/${db}/action`, { 'os-stop': null });
    await t.run('check s');
    await t.cloud('nova', 'POST', `/servers/${db}/action`, { 'os-start': null });
    await t.ok('up s t.yaml --yes');
    assert.equal(await t.id('db'), db, 'the server was replaced');
  },
  async 'a plan shows a change of deletion policy, and of an output'(t) {
    const kept = { data: volume({}, { deletion_policy: 'Retain' }) };
    await t.up(hot(kept));
    assert.equal(
      (await t.run(`plan s ${t.file('a.yaml', hot({ data: volume() }))} --check`)).status,
      3,
      'Retain went unseen',
    );
    assert.equal(
      (await t.run(`plan s ${t.file('b.yaml', hot(kept, { outputs: outputs({ id: ref('data') }) }))} --check`)).status,
      3,
      'the output went unseen',
    );
  },
  async 'a value that leaves the environment file leaves the stack'(t) {
    await t.up(slow, `-e ${t.file('env.yaml', { parameters: { x: 'second' } })}`);
    assert.equal((await t.up(slow, `-e ${t.file('env.yaml', { parameters: {} })}`)).json.outputs.x, 'first');
  },
  async 'with no -e, the whole environment is kept'(t) {
    await t.up(slow, `-e ${t.file('env.yaml', { parameter_defaults: { x: 'second' } })}`);
    assert.equal((await t.up(slow)).json.outputs.x, 'second');
  },
  async 'an interrupted rollback, asked for again, goes on to the same goal'(t) {
    await t.up(slow, '-P x=good -P wait=3');
    await t.up(slow, '-P x=bad -P wait=0');
    const first = t.start('rollback s --yes');
    await inProgress(t);
    first.kill('SIGKILL');
    await first.done;
    assert.equal((await t.ok('rollback s --yes --json')).json.outputs.x, 'good');
  },
  async 'up fails when another operation supersedes its own'(t) {
    const service = await t.serve();
    const stack = await service.create('p', 's', slow);
    await service.settle(stack);
    const mine = t.start(`up s ${t.file('t.yaml', slow)} --yes -P x=mine -P wait=30 --server ${service.origin}/v1/p`);
    await until('update', async () => (await service.status(stack)) === 'UPDATE_IN_PROGRESS');
    await service.call('PUT', stack, { template: slow, parameters: { x: 'theirs' } });
    assert.equal((await mine.done).status, 1, 'it reported success');
  },
  async 'of two PATCHes at once, none that is accepted is lost'(t) {
    const service = await t.serve();
    const group = os('Heat::ResourceGroup', {
      count: 3000,
      resource_def: os('Heat::Value', { value: [param('x'), param('y')] }),
    });
    const stack = await service.create('p', 's', hot({ group }, { parameters: { x: text('old'), y: text('old') } }));
    await service.settle(stack);
    const replies = await Promise.all(
      ['x', 'y'].map((name) => service.call('PATCH', stack, { parameters: { [name]: 'new' } })),
    );
    await service.settle(stack);
    const { x, y } = (await service.call('GET', stack)).json.stack.parameters;
    assert.ok(replies.some(({ status }) => status === 202));
    assert.deepEqual(
      [x, y],
      replies.map(({ status }) => (status === 202 ? 'new' : 'old')),
    );
  },
  async 'an interrupted snapshot leaves no backup behind'(t) {
    await t.up(hot({ a: volume(), b: volume({}, { depends_on: 'a' }) }));
    const first = t.start('snapshot create s one');
    let backups = 0;
    t.gateway = async ({ method, path }, pass) => {
      const reply = await pass();
      if (method === 'POST' && path.endsWith('/backups') && ++backups === 2) first.kill('SIGKILL');
      return reply;
    };
    await first.done;
    await t.ok('snapshot create s one');
    await t.ok('down s --yes');
    assert.deepEqual(await t.read('cinder', '/backups'), []);
  },
  async 'commands print a secret output only when it is asked for'(t) {
    t.file('t.yaml', secrets);
    for (const command of ['up s t.yaml', 'up s t.yaml --json', 'show s', 'show s --json', 'outputs s'])
      assert.ok(!SECRET.test((await t.ok(command)).all), `"${command}" printed a secret`);
    assert.match((await t.ok('outputs s login')).stdout, SECRET);
    assert.match((await t.ok('outputs s --json')).stdout, SECRET);
  },
  async 'a hidden number stays out of errors'(t) {
    t.file(
      't.yaml',
      hot({ data: volume({ size: param('size') }) }, { parameters: { size: { type: 'number', hidden: true } } }),
    );
    for (const command of ['plan s t.yaml -P size=7654321', 'up s t.yaml -P size=7654321 --no-quota-check', 'events s'])
      assert.ok(!/7,?654,?321/.test((await t.run(command)).all), `"${command}" printed it`);
  },
  async "a reader gets no secret from any route, and a member gets Heat's outputs"(t) {
    const reader = 'reader-token-0123456789';
    const service = await t.serve({
      auth: 'token',
      tokens: [
        { name: 'm', token: 'member-token-0123456789' },
        { name: 'r', token: reader, role: 'reader' },
      ],
    });
    const stack = await service.create('-', 's', secrets);
    await service.settle(stack);
    assert.match((await service.call('GET', `${stack}/outputs/login`)).text, SECRET);
    const [{ id }] = (await service.call('GET', '/v1/-/software_configs')).json.software_configs;
    const routes = [
      '',
      '/template',
      '/environment',
      '/files',
      '/outputs/login',
      '/resources?with_detail=true',
      '/resources/key',
      '/events',
    ].map((route) => stack + route);
    const leaks = [];
    for (const route of [...routes, `/v1/-/software_configs/${id}`])
      if (SECRET.test((await service.call('GET', route, undefined, reader)).text))
        leaks.push(route.replace(stack, 'STACK'));
    assert.deepEqual(leaks, []);
  },
  async "adoption cannot claim another project's deployment"(t) {
    const service = await t.serve();
    const machine = '11111111-1111-4111-8111-111111111111';
    const deploying = (config, more) =>
      hot({
        config: os('Heat::SoftwareConfig', { config }),
        deployment: os('Heat::SoftwareDeployment', {
          config: ref('config'),
          server: machine,
          signal_transport: 'NO_SIGNAL',
          ...more,
        }),
      });
    await service.settle(await service.create('a', 's', deploying('from a')));
    const [{ id }] = (await service.call('GET', '/v1/a/software_deployments')).json.software_deployments;
    const theirs = deploying('from b', { actions: ['UPDATE'] });
    const first = await service.create('b', 's', theirs);
    await service.settle(first);
    const document = (await service.call('DELETE', `${first}/abandon`)).json;
    Object.assign(document.resources.deployment, { resource_id: id, resource_data: {} });
    const second = await service.create('b', 'again', theirs, { adopt_stack_data: JSON.stringify(document) });
    if (second) {
      await service.call('PUT', second, {
        template: deploying('from b', { actions: ['UPDATE'], input_values: { x: '1' } }),
      });
      await service.settle(second);
    }
    assert.deepEqual(
      (await service.call('GET', `/v1/a/software_deployments/metadata/${machine}`)).json.metadata.map(
        ({ config }) => config,
      ),
      ['from a'],
    );
  },
};
