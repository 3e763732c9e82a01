// Saved plans, stacks that read each other, and commands for single resources.
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { sharedSandbox, target } from '../guards/support.js';
import { startWorld } from '../shared-state/world.js';
import { attr, brief, group, hot, os, param, ref, thing, value } from '../support/templates.js';

const { sandbox, stacks, newName, exists, changesDuring } = await sharedSandbox();
const neutron = (await sandbox.session()).service('network');
const net = (name) => os('Neutron::Net', { name });
const save = async (name, template, options) =>
  (await stacks.plan(name, target(template, options), { save: true })).saved;
const reading = (name) => ({ type: 'Convect::Lookup', properties: { kind: 'stack', filters: { name } } });

test('a saved plan hides its secrets, and is refused if it is foreign, edited, damaged or stale', async () => {
  const name = newName();
  const template = hot(
    { kept: value(param('key')) },
    { key: attr('kept', 'value') },
    { parameters: { key: { type: 'string', hidden: true } } },
  );
  const saved = await save(name, template, { parameters: { key: 'open sesame' } });
  const rival = await save(name, hot({ net: net('rival') }));
  expect(saved).not.toContain('sesame');

  await using other = await startSandbox();
  await expect(other.stacks.applySaved(name, saved)).rejects.toThrow('made with another state');
  await expect(stacks.applySaved('another', saved)).rejects.toThrow(`it is for the stack ${name}`);
  await expect(stacks.applySaved(name, saved.replace('"create"', '"keep"'))).rejects.toThrow('was edited');
  await expect(stacks.applySaved(name, saved.replace('aes1:', 'aes1:AAAA'))).rejects.toThrow('is damaged');
  await expect(stacks.applySaved(name, saved.slice(0, 200))).rejects.toThrow('is damaged');
  await expect(stacks.applySaved(name, 'null')).rejects.toThrow('no saved plan');
  expect(await stacks.showSaved(name, saved)).toMatchObject({ standing: 'fresh', changes: [{ path: 'kept' }] });

  await sandbox.wait(await stacks.applySaved(name, saved));
  expect(await stacks.outputs(name, { reveal: true })).toMatchObject([{ json: '"open sesame"' }]);
  for (const text of [saved, rival])
    await expect(stacks.applySaved(name, text)).rejects.toMatchObject({ code: 'stale' });
});

test('another machine resumes a saved plan with the same file, and replaces nothing twice', async () => {
  const world = await startWorld();
  try {
    const state = world.newState();
    const template = hot({ net: net('resumed'), last: os('Heat::Value', { value: ref('net') }) });
    const held = { environment: { resource_registry: { resources: { last: { hooks: 'pre-update' } } } } };
    const first = await world.runner(state);
    await first.up('web', template);
    const { saved } = await first.stacks.plan('web', { ...target(template, held), replace: ['net'] }, { save: true });
    await first.stacks.applySaved('web', saved);
    await expect.poll(() => first.stacks.hooks('web'), { timeout: 30_000 }).toHaveLength(1);
    const made = (await first.show('web')).resource('net').physicalId;
    await first.close();

    const second = await world.runner(state);
    const started = await second.stacks.applySaved('web', saved);
    await expect
      .poll(() => second.stacks.clearHook('web', 'last', 'pre-update').then(() => true), { timeout: 30_000 })
      .toBe(true);
    expect(await second.wait(started)).toMatchObject({ status: 'UPDATE_COMPLETE' });
    expect(await world.named('networks', 'resumed')).toMatchObject([{ id: made }]);
    await second.close();
  } finally {
    await world.close();
  }
});

test("a stack reads another's outputs, keeps its secrets, and keeps it from being deleted", async () => {
  const [source, reader] = [newName(), newName()];
  const giving = (text) => hot({ key: os('Heat::RandomString') }, { text, key: attr('key', 'value') });
  const taking = hot(
    { source: reading(source), use: thing({ value: attr('source', 'outputs', 'text') }) },
    { text: attr('use', 'output'), key: attr('source', 'outputs', 'key') },
  );
  await expect(sandbox.changes(reader, taking)).rejects.toThrow(`no stack named "${source}"`);
  await sandbox.up(source, giving('one'));
  const key = JSON.parse((await stacks.outputs(source, { reveal: true })).find((each) => each.key === 'key').json);
  expect(JSON.stringify(await sandbox.plan(reader, taking))).not.toContain(key);
  await sandbox.up(reader, taking);
  expect(await stacks.outputs(reader, { reveal: false })).toMatchObject([
    { json: '"one"' },
    { secret: true, json: '"******"' },
  ]);
  expect(JSON.stringify(await stacks.events(reader))).not.toContain(key);
  expect(await sandbox.changes(reader, taking)).toEqual([]);
  expect(await stacks.stacksRead(reader)).toEqual([source]);

  const saved = await save(reader, taking);
  await sandbox.up(source, giving('two'));
  await expect(stacks.applySaved(reader, saved)).rejects.toThrow('in another stack, has changed');
  expect((await sandbox.up(reader, taking)).outputs.text).toBe('two');
  await expect(stacks.down(source)).rejects.toThrow(`still read by: ${reader}`);
  await sandbox.up(
    reader,
    hot({ source: { type: 'Convect::Lookup', properties: { kind: 'image', filters: { name: 'cirros' } } } }),
  );
  expect(await sandbox.down(source)).toMatchObject({ status: 'DELETE_COMPLETE' });
});

test('one resource is replaced, or repaired, and no other', async () => {
  const name = newName();
  const before = await sandbox.up(name, hot({ nets: group(2, net('n%index%')) }));
  const idOf = (stack, index) => stack.resource(`nets/${index}`).physicalId;
  const replacing = { present: {}, replace: ['nets/1'] };
  expect(brief((await stacks.plan(name, replacing)).changes)).toEqual(['replace nets/1']);
  const after = await sandbox.wait(await stacks.up(name, replacing));
  expect([0, 1].map((index) => exists('networks', idOf(before, index)))).toEqual([true, false]);
  await expect(stacks.plan(name, { present: {}, replace: ['net/1'] })).rejects.toThrow('nets/1');

  for (const index of [0, 1]) await neutron.put(`/networks/${idOf(after, index)}`, { network: { name: 'by hand' } });
  await sandbox.wait(await stacks.up(name, { repair: true, only: ['nets/0'] }));
  expect(brief((await stacks.plan(name, { repair: true })).changes)).toEqual(['update nets/1']);
  await expect(stacks.plan(name, { repair: true, only: ['nets/7'] })).rejects.toThrow('no resource "nets/7"');
});

test('a resource is forgotten and imported with no change to the cloud', async () => {
  const [name, other] = [newName(), newName()];
  const subnet = os('Neutron::Subnet', { network: ref('net'), cidr: '10.9.0.0/24' });
  const template = hot({ net: net('handed'), subnet, words: group(1, os('Heat::RandomString')) });
  const id = (await sandbox.up(name, template)).resource('subnet').physicalId;
  await sandbox.up(other, hot());
  const calls = await changesDuring(async () => {
    await expect(stacks.importOne(other, id, 'taken')).rejects.toThrow(`The stack ${name} manages it`);
    await stacks.forget(name, 'subnet');
    await expect(stacks.importOne(name, 'nothing', 'subnet')).rejects.toThrow('not found');
    await expect(stacks.importOne(name, id, 'net')).rejects.toThrow('already has');
    await stacks.importOne(name, id, 'subnet');
    expect(await sandbox.changes(name, template)).toEqual([]);

    await stacks.forget(name, 'subnet');
    const { definition } = await stacks.importOne(other, id, 'taken');
    await expect(sandbox.changes(other, hot())).rejects.toThrow('would delete it');
    expect(await sandbox.changes(other, hot(load(definition)))).toEqual([]);
    await sandbox.up(other, hot(load(definition)));
  });
  expect(calls).toEqual([]);
  expect(await stacks.forget(name, 'words')).toMatchObject([{ path: 'words' }, { path: 'words/0', loses_data: true }]);
  expect((await stacks.resources(name)).map(({ path }) => path)).toEqual(['net']);
  await sandbox.down(other);
  expect(exists('subnets', id)).toBe(false);
});
