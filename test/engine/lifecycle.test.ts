import { expect, test } from 'vitest';
import { testInput } from '../../src/testing/cloud.js';
import { startSandbox } from '../../src/testing/index.js';
import { attr, brief, group, hot, os, param, ref, thing, value } from '../support/templates.js';

const changing = (sandbox) =>
  sandbox.cloud.calls.filter(({ method, path }) => method !== 'GET' && !path.startsWith('/identity'));
const start = (sandbox, name, template, options) => sandbox.stacks.up(name, { input: testInput(template) }, options);
const reaches = (sandbox, name, path, status) =>
  expect
    .poll(async () => (await sandbox.stacks.resources(name)).find((each) => each.path === path)?.status, {
      timeout: 30_000,
    })
    .toBe(status);
const steps = async (sandbox, name, after) =>
  (await sandbox.stacks.events(name, { after })).map(({ path, status }) => `${path} ${status}`);
const network = {
  net: os('Neutron::Net'),
  subnet: os('Neutron::Subnet', { network: ref('net'), cidr: '10.1.0.0/24' }),
};
const server = (more) =>
  os('Nova::Server', { image: 'cirros', flavor: 'm1.tiny', networks: [{ network: 'private' }], ...more });

test('a plan names the inner resource, its old and new values, and the property that forces a replacement', async () => {
  await using sandbox = await startSandbox();
  const files = (version) => ({
    files: { 'child.yaml': hot({ same: thing(), leaf: thing({ value: version, update_replace_value: version }) }) },
  });
  const template = hot({ nest: { type: 'child.yaml' } });
  await sandbox.up('app', template, files('one'));

  expect(await sandbox.changes('app', template, files('two'))).toMatchObject([
    {
      path: 'nest/leaf',
      action: 'replace',
      certain: true,
      properties: [
        { name: 'value', before: 'one', after: 'two', replaces: false },
        { name: 'update_replace_value', before: 'one', after: 'two', replaces: true },
      ],
    },
  ]);
});

test('what hangs on a value that is not known yet is possible, not certain', async () => {
  await using sandbox = await startSandbox();
  const count = { yaql: { expression: 'int($.data)', data: attr('source', 'output') } };
  const template = (size) =>
    hot({
      source: thing({ value: size }),
      user: thing({ update_replace_value: attr('source', 'output') }),
      members: group(count, thing()),
    });
  await sandbox.up('app', template('2'));

  expect(brief(await sandbox.changes('app', template('1')))).toEqual([
    'delete members/1?',
    'replace user?',
    'update members?',
    'update source',
  ]);
  expect((await sandbox.up('app', template('1'))).resources.map(({ path }) => path)).toEqual([
    'members',
    'members/0',
    'source',
    'user',
  ]);
});

test('an apply stops rather than replace or delete what its approved plan did not show', async () => {
  await using sandbox = await startSandbox();
  const before = await sandbox.up('app', hot({ a: thing(), b: thing() }));

  for (const template of [hot({ a: thing({ update_replace_value: 'new' }), b: thing() }), hot({ a: thing() })]) {
    const approval = { ...(await sandbox.plan('app', template)).approval, destructive: [] };
    const stack = await sandbox.wait(await start(sandbox, 'app', template, { approval }));
    expect(stack).toMatchObject({
      status: 'UPDATE_FAILED',
      reason: expect.stringContaining('the approved plan did not show'),
    });
    expect(stack.resources.map(({ physicalId }) => physicalId)).toEqual(
      before.resources.map(({ physicalId }) => physicalId),
    );
  }
  expect((await sandbox.up('app', hot({ a: thing(), b: thing() }))).resource('a').physicalId).toBe(
    before.resource('a').physicalId,
  );
});

test('what a nested stack replaces outlasts its users in the parent', async () => {
  await using sandbox = await startSandbox();
  const files = (version) => ({
    files: { 'child.yaml': hot({ base: thing({ update_replace_value: version }) }, { id: ref('base') }) },
  });
  const template = hot({ nest: { type: 'child.yaml' }, user: thing({ value: attr('nest', 'id') }) });
  await sandbox.up('app', template, files('one'));
  const [{ sequence }] = await sandbox.stacks.events('app', { last: 1 });
  await sandbox.up('app', template, files('two'));

  const wanted = ['nest/base CREATE_COMPLETE', 'user UPDATE_COMPLETE', 'nest/base DELETE_IN_PROGRESS'];
  expect((await steps(sandbox, 'app', sequence)).filter((step) => wanted.includes(step))).toEqual(wanted);
});

test('servers in a group that name only a network come after its subnet, and go before it', async () => {
  await using sandbox = await startSandbox();
  const stack = await sandbox.up(
    'app',
    hot({ servers: group(2, server({ networks: [{ network: ref('net') }] })), ...network }),
  );
  expect(stack.status, stack.reason).toBe('CREATE_COMPLETE');
  await sandbox.down('app');

  const wanted = [
    'subnet CREATE_COMPLETE',
    'servers CREATE_IN_PROGRESS',
    'servers DELETE_COMPLETE',
    'subnet DELETE_IN_PROGRESS',
  ];
  expect((await steps(sandbox, stack.id)).filter((step) => wanted.includes(step))).toEqual(wanted);
});

test('a port that is renamed in the template hands its address over, and a rollback hands it back', async () => {
  await using sandbox = await startSandbox();
  const port = os('Neutron::Port', { network: ref('net'), fixed_ips: [{ ip_address: '10.1.0.5' }] });
  const holder = () => sandbox.cloud.list('ports').find(({ fixed_ips }) => fixed_ips[0]?.ip_address === '10.1.0.5').id;
  const first = await sandbox.up('app', hot({ ...network, old: port }));

  const failed = await sandbox.up(
    'app',
    hot({ ...network, young: port, bad: thing({ fail: true }, { depends_on: 'young' }) }),
    { rollback: true },
  );
  expect([failed.status, holder()]).toEqual(['ROLLBACK_COMPLETE', first.resource('old').physicalId]);
  const renamed = await sandbox.up('app', hot({ ...network, young: port }));
  expect(holder()).toBe(renamed.resource('young').physicalId);
});

test('a name keeps the id that it resolved to, so a new image under an old name rebuilds nothing', async () => {
  await using sandbox = await startSandbox();
  await sandbox.up('app', hot({ server: server() }));
  const { id } = sandbox.cloud.list('images').find(({ name }) => name === 'cirros');
  const admin = await sandbox.runtime.clouds.session({ kind: 'named', name: 'sandbox-admin' });
  await admin.service('image').delete(`/images/${id}`);
  sandbox.cloud.seed({ images: [{ name: 'cirros' }] });

  expect(await sandbox.changes('app', hot({ server: server() }))).toEqual([]);
  expect((await sandbox.up('app', hot({ server: server({ user_data: 'new' }) }))).status).toBe('UPDATE_COMPLETE');
});

test('a cloud that goes down is named, and the same goal finishes once it is back', async () => {
  await using sandbox = await startSandbox();
  const template = hot({ ...network, server: server({ networks: [{ subnet: ref('subnet') }] }) });
  const comeBack = sandbox.cloud.intercept(async ({ method, path }) =>
    method === 'POST' && path.endsWith('/servers') ? 'drop' : undefined,
  );
  const failed = await sandbox.up('app', template, { rollback: true });
  expect(failed).toMatchObject({
    status: 'CREATE_FAILED',
    reason: expect.stringContaining('the cloud "sandbox" did not answer'),
  });

  comeBack();
  const stack = await sandbox.up('app', template);
  expect([stack.status, stack.resource('net').physicalId, sandbox.cloud.list('servers').length]).toEqual([
    'UPDATE_COMPLETE',
    failed.resource('net').physicalId,
    1,
  ]);
});

test('a cancel ends a wait, and the next up goes on with the same server', async () => {
  await using sandbox = await startSandbox({ delays: { server: 1500 } });
  await start(sandbox, 'app', hot({ server: server() }));
  await expect.poll(() => sandbox.cloud.list('servers').length, { timeout: 30_000 }).toBe(1);
  await sandbox.wait(await sandbox.stacks.cancel('app'));

  expect((await sandbox.up('app', hot({ server: server() }))).status).toBe('UPDATE_COMPLETE');
  expect(changing(sandbox).map(({ method }) => method)).toEqual(['POST']);
});

test('an operation that runs out of time fails at every level, and says what it waited for', async () => {
  await using sandbox = await startSandbox();
  const template = hot({ outer: group(1, group(1, thing({ wait_secs: -1 }))) });
  const stack = await sandbox.wait(await start(sandbox, 'app', template, { timeoutMinutes: 0.005 }));
  expect(stack).toMatchObject({ status: 'CREATE_FAILED', reason: expect.stringContaining('Timed out') });
  expect(stack.resources.map(({ status }) => status)).toEqual(['CREATE_FAILED', 'CREATE_FAILED', 'CREATE_FAILED']);
});

test('history lists each goal, and a rollback returns to one', async () => {
  await using sandbox = await startSandbox();
  const template = hot(
    { a: thing({ value: param('text') }) },
    { text: attr('a', 'output') },
    { parameters: { text: { type: 'string' } } },
  );
  for (const text of ['one', 'two', 'three']) await sandbox.up('app', template, { parameters: { text } });
  const back = async (rollbackTo) => (await sandbox.wait(await sandbox.stacks.up('app', { rollbackTo }))).outputs.text;

  expect([await back(null), await back(1)]).toEqual(['two', 'one']);
  const history = await sandbox.stacks.history('app');
  expect(history.map(({ status, goal, user, parameters }) => [status, goal, user, parameters.text])).toEqual([
    ['CREATE_COMPLETE', 1, 'demo', 'one'],
    ['UPDATE_COMPLETE', 2, 'demo', 'two'],
    ['UPDATE_COMPLETE', 3, 'demo', 'three'],
    ['ROLLBACK_COMPLETE', 2, 'demo', 'two'],
    ['ROLLBACK_COMPLETE', 1, 'demo', 'one'],
  ]);
});

test('a protected resource is neither replaced nor removed, and a protected stack is not deleted', async () => {
  await using sandbox = await startSandbox();
  const template = (count, properties) => hot({ members: group(count, thing(properties)) });
  await sandbox.up('app', template(2));
  await sandbox.stacks.protect('app', ['members/1'], true);
  await sandbox.stacks.protect('app', [], true);

  for (const refused of [template(2, { update_replace_value: 'x' }), template(1), hot()])
    await expect(sandbox.up('app', refused)).rejects.toThrow('protected');
  await expect(sandbox.down('app')).rejects.toThrow('protected from deletion');
  expect((await sandbox.up('app', template(2, { value: 'in place' }))).status).toBe('UPDATE_COMPLETE');
  await sandbox.stacks.protect('app', [], false);
  await expect(sandbox.down('app')).rejects.toThrow('convect unprotect app members/1');
  await sandbox.stacks.protect('app', ['members/1'], false);
  expect((await sandbox.down('app')).status).toBe('DELETE_COMPLETE');
});

test('a rolling update keeps enough members in service, with spares that go at the end', async () => {
  await using sandbox = await startSandbox();
  const update_policy = { rolling_update: { max_batch_size: 1, min_in_service: 2 } };
  const template = (text) => hot({ members: group(2, thing({ value: text }), { update_policy }) });
  await sandbox.up('app', template('old'));
  const [{ sequence }] = await sandbox.stacks.events('app', { last: 1 });
  await sandbox.up('app', template('new'));

  expect(
    (await steps(sandbox, 'app', sequence)).filter((step) => /^members\/.* (\w+_COMPLETE|UPDATE_IN)/.test(step)),
  ).toEqual([
    'members/2 CREATE_COMPLETE',
    'members/1 UPDATE_IN_PROGRESS',
    'members/1 UPDATE_COMPLETE',
    'members/0 UPDATE_IN_PROGRESS',
    'members/0 UPDATE_COMPLETE',
    'members/2 DELETE_COMPLETE',
  ]);
});

test('a check finds every resource that is gone, and the next up makes them again', async () => {
  await using sandbox = await startSandbox();
  const template = hot({
    a: os('Neutron::Net'),
    b: os('Neutron::Net', {}, { depends_on: 'a' }),
    c: os('Neutron::Net'),
  });
  const stack = await sandbox.up('app', template);
  for (const name of ['a', 'b'])
    await (await sandbox.session()).service('network').delete(`/networks/${stack.resource(name).physicalId}`);

  const checked = await sandbox.wait(await sandbox.stacks.act('app', 'CHECK'));
  expect([checked.status, ...checked.resources.map(({ status }) => status)]).toEqual([
    'CHECK_FAILED',
    'CHECK_FAILED',
    'CHECK_FAILED',
    'CHECK_COMPLETE',
  ]);
  expect(brief(await sandbox.changes('app', template))).toEqual(['create a', 'create b']);
});

test('a look-up is read in every plan, changes nothing, and lists the candidates where several match', async () => {
  await using sandbox = await startSandbox({
    seed: {
      images: [
        { name: 'app-9', tags: ['app'] },
        { name: 'app-10', tags: ['app'] },
      ],
    },
  });
  const lookup = (more) => ({
    type: 'Convect::Lookup',
    properties: { kind: 'image', filters: { tags: 'app' }, ...more },
  });
  const flavor = {
    type: 'Convect::Lookup',
    properties: { kind: 'flavor', filters: { ram: { min: 3000 } }, sort_by: ['ram'] },
  };
  const template = hot(
    { image: lookup({ sort_by: ['-name'] }), flavor, user: value(ref('image')) },
    { image: attr('image', 'name'), flavor: attr('flavor', 'name') },
  );
  expect((await sandbox.up('app', template)).outputs).toEqual({ image: 'app-10', flavor: 'm1.medium' });
  expect(await sandbox.changes('app', template)).toEqual([]);

  sandbox.cloud.seed({ images: [{ name: 'app-11', tags: ['app'] }] });
  expect(brief(await sandbox.changes('app', template))).toEqual(['update image', 'update user']);
  await expect(sandbox.changes('other', hot({ image: lookup() }))).rejects.toThrow(
    /3 of the kind image match: .*app-9/,
  );
  await sandbox.down('app');
  expect(changing(sandbox)).toEqual([]);
});

test('a delay holds back what depends on it until it is cancelled', async () => {
  await using sandbox = await startSandbox();
  await start(
    sandbox,
    'app',
    hot({ pause: os('Heat::Delay', { min_wait: 600 }), after: thing({}, { depends_on: 'pause' }) }),
  );
  await reaches(sandbox, 'app', 'pause', 'CREATE_IN_PROGRESS');
  expect((await sandbox.wait(await sandbox.stacks.cancel('app'))).resource('after').status).toBe('INIT_COMPLETE');
});

test('configs and a multipart message reach a server as its user data', async () => {
  await using sandbox = await startSandbox();
  const parts = [
    { config: ref('settings') },
    { config: '#!/bin/sh\necho hi\n', subtype: 'x-shellscript', filename: 'a"b\nX-Evil: 1' },
  ];
  let sent;
  sandbox.cloud.intercept(async ({ body }) => {
    sent ??= body?.server?.user_data;
  });
  const settings = os('Heat::CloudConfig', {
    cloud_config: { hostname: 'web', write_files: [{ permissions: '0644' }] },
  });
  await sandbox.up(
    'app',
    hot({
      settings,
      all: os('Heat::MultipartMime', { parts }),
      server: server({ user_data_format: 'RAW', user_data: ref('all') }),
    }),
  );

  const text = Buffer.from(sent, 'base64').toString();
  expect(text).toMatch(/^Content-Type: multipart\/mixed/);
  expect(text).toContain('#cloud-config\nhostname: web\nwrite_files:\n  - permissions: "0644"\n');
  expect(text).toContain('filename="a\\"b X-Evil: 1"\n\n#!/bin/sh\necho hi\n');
});

test('a failure leaves a group that had nothing to change as it was', async () => {
  await using sandbox = await startSandbox();
  const template = (fail) =>
    hot({ group: group(50, group(20, os('Heat::None'))), brittle: thing({ fail, value: String(fail) }) });
  await sandbox.up('web', template(false));

  const { status, resources } = await sandbox.up('web', template(true));

  expect(status).toBe('UPDATE_FAILED');
  expect(resources.filter((each) => each.status !== 'CREATE_COMPLETE').map(({ path }) => path)).toEqual(['brittle']);
});
