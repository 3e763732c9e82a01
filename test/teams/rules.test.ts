// The member `lifecycle`, and keyed groups.
import { expect, test } from 'vitest';
import { server, sharedSandbox, target, volume } from '../guards/support.js';
import { attr, brief, group, hot, os, ref, thing } from '../support/templates.js';

const { sandbox, stacks, newName, exists, changesDuring } = await sharedSandbox();
const compute = (await sandbox.session()).service('compute');
const ruled = (lifecycle) => ({ lifecycle });
const messagesOf = async (template) =>
  (await sandbox.plan(newName(), template)).diagnostics.map(({ message }) => message);

test('protection holds against down, a dropped resource, a loss and forget, until a template lifts it', async () => {
  const name = newName();
  const template = (image, lifecycle) => hot({ db: server({ image }, { lifecycle }), disks: group(1, volume()) });
  await sandbox.up(name, template('cirros'));
  expect(await sandbox.changes(name, template('cirros', { protect: true }))).toMatchObject([
    { path: 'db', properties: [{ name: '(lifecycle)', after: { protect: true } }] },
  ]);
  await sandbox.up(name, template('cirros', { protect: true }));
  await stacks.protect(name, ['db'], false);
  expect((await stacks.show(name)).protectedByTemplate).toEqual(['db']);

  const refusal = { code: 'protected', message: expect.stringContaining('protect: false') };
  const calls = await changesDuring(async () => {
    await expect(stacks.down(name)).rejects.toMatchObject(refusal);
    await expect(stacks.plan(name, { delete: true })).rejects.toMatchObject(refusal);
    await expect(stacks.forget(name, 'db')).rejects.toMatchObject(refusal);
    await expect(stacks.up(name, { present: {}, replace: ['db'] })).rejects.toMatchObject(refusal);
    for (const next of [hot(), template('debian', { protect: true }), template('debian')])
      await expect(stacks.up(name, target(next))).rejects.toMatchObject(refusal);
  });
  expect(calls).toEqual([]);
  expect(await sandbox.up(name, template('debian', { protect: false }))).toMatchObject({ status: 'UPDATE_COMPLETE' });
  expect(await sandbox.down(name)).toMatchObject({ status: 'DELETE_COMPLETE' });
});

test('a rollback deletes the protected resource that its own operation made', async () => {
  const template = hot({
    data: volume({}, ruled({ protect: true })),
    bad: thing({ fail: true }, { depends_on: 'data' }),
  });
  expect(await sandbox.up(newName(), template, { rollback: true })).toMatchObject({
    status: 'ROLLBACK_COMPLETE',
    resources: [],
  });
});

test('a server of another stack cannot take a protected volume with it', async () => {
  const [owner, user] = [newName(), newName()];
  const { physicalId } = (await sandbox.up(owner, hot({ data: volume({}, ruled({ protect: true })) }))).resource(
    'data',
  );
  const disk = { volume_id: physicalId, boot_index: -1, delete_on_termination: true };
  await sandbox.up(user, hot({ web: server({ block_device_mapping_v2: [disk] }) }));
  await expect(stacks.plan(user, { delete: true })).rejects.toThrow(`protected as "data" in the stack ${owner}`);
  await sandbox.up(owner, hot({ data: volume({}, ruled({ protect: false })) }));
  await sandbox.down(user);
});

test('what is ignored is set once, is no drift, and outlasts an update of its neighbours', async () => {
  const name = newName();
  const template = (title, tier, owner) =>
    hot({
      web: server(
        { name: title, metadata: { tier, 'team.owner': owner } },
        ruled({ ignore: ['name', 'metadata.team.owner'] }),
      ),
    });
  const id = (await sandbox.up(name, template('first', 'a', 'me'))).resource('web').physicalId;
  expect(await sandbox.changes(name, template('second', 'a', 'you'))).toEqual([]);
  await compute.put(`/servers/${id}`, { server: { name: 'by hand' } });
  await compute.post(`/servers/${id}/metadata`, { metadata: { 'team.owner': 'them' } });
  expect((await stacks.plan(name, { repair: true })).changes).toEqual([]);

  await sandbox.up(name, template('second', 'b', 'you'));
  const found = () => sandbox.cloud.list('servers').find((each) => each.name !== undefined && each.metadata.tier);
  expect(found()).toMatchObject({ id, name: 'by hand', metadata: { tier: 'b', 'team.owner': 'them' } });
  await sandbox.wait(await stacks.up(name, { present: {}, replace: ['web'] }));
  expect(found()).toMatchObject({ name: 'second', metadata: { tier: 'b', 'team.owner': 'you' } });
  await sandbox.down(name);
});

test.for([
  ['create_first', ['POST', 'DELETE']],
  ['delete_first', ['DELETE', 'POST']],
])('replace: %s gives the order of a replacement', async ([replace, order]) => {
  const name = newName();
  const template = (more) => hot({ data: volume(more, ruled({ replace })) });
  await sandbox.up(name, template());
  const [{ reason }] = await sandbox.changes(name, template({ image: 'cirros' }));
  expect(reason.includes('deleted first')).toBe(replace === 'delete_first');
  const calls = await changesDuring(() => sandbox.up(name, template({ image: 'cirros' })));
  expect(calls.map((call) => call.split(' ')[0])).toEqual(order);
  await sandbox.down(name);
});

test('create_first refuses a replacement that needs the old one gone', async () => {
  const name = newName();
  const template = (save_private_key) =>
    hot({ key: os('Nova::KeyPair', { name, save_private_key }, ruled({ replace: 'create_first' })) });
  await sandbox.up(name, template(false));
  await expect(sandbox.changes(name, template(true))).rejects.toThrow('the old one must be deleted before');
});

test.for([
  [{ protcet: true }, 'protcet'],
  [{ ignore: ['sise'] }, 'no property "sise"'],
  [{ ignore: ['size.x'] }, 'is not a map'],
  [{ replace: 'later' }, 'later'],
  [{ protect: attr('other', 'output') }, 'no resource'],
  ['yes', 'must be a map'],
])('the rule %j is refused', async ([lifecycle, message]) => {
  expect(await messagesOf(hot({ data: volume({}, { lifecycle }), other: thing() }))).toEqual([
    expect.stringContaining(message),
  ]);
});

const keyed = (members, shared, more) => ({
  type: 'Convect::KeyedGroup',
  properties: { resource_def: os('Neutron::Net', shared), members },
  ...more,
});

test('dropping a member of a keyed group leaves the others alone', async () => {
  const name = newName();
  const template = (members) =>
    hot(
      { nets: keyed(members, { name: 'net-%key%' }) },
      { ids: attr('nets', 'refs_map'), names: attr('nets', 'attributes', 'name') },
    );
  const { outputs } = await sandbox.up(name, template({ a: null, b: {}, c: { name: 'own' } }));
  expect(outputs.names).toEqual({ a: 'net-a', b: 'net-b', c: 'own' });
  const next = template({ c: { name: 'own' }, a: {} });
  expect(brief(await sandbox.changes(name, next))).toEqual(['delete nets/b', 'update nets']);
  const { b, ...others } = outputs.ids;
  expect((await sandbox.up(name, next)).outputs.ids).toEqual(others);
  expect(exists('networks', b)).toBe(false);
  expect(await messagesOf(template({ 'a/b': {} }))).toContainEqual(expect.stringContaining('no "/"'));
  expect(await messagesOf(template({ a: 'text' }))).toContainEqual(expect.stringContaining('must be a map'));
  const late = hot({ first: os('Neutron::Net'), nets: keyed({ a: { name: ref('first') } }) });
  expect(brief(await sandbox.changes(newName(), late))).toContain('create nets/a');
});

test('a rolling update changes one member at a time, and stops at a failure', async () => {
  const name = newName();
  const template = (value, b) =>
    hot({
      things: {
        type: 'Convect::KeyedGroup',
        properties: { resource_def: thing({ value }), members: { a: {}, b, c: {} } },
        update_policy: { rolling_update: {} },
      },
    });
  await sandbox.up(name, template('old', {}));
  const { resources } = await sandbox.up(name, template('new', { fail: true }));
  expect(resources.slice(1).map(({ status }) => status)).toEqual([
    'UPDATE_COMPLETE',
    'UPDATE_FAILED',
    'CREATE_COMPLETE',
  ]);
});
