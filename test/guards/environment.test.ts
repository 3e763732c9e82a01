// With environments, those files are the truth. With none, the stack keeps its own.
import { expect, test } from 'vitest';
import { hot, param, thing, value } from '../support/templates.js';
import { sharedSandbox, target } from './support.js';

const { sandbox, stacks, newName } = await sharedSandbox();
const withParameters = (...names) =>
  hot({}, Object.fromEntries(names.map((name) => [name, param(name)])), {
    parameters: Object.fromEntries(names.map((name) => [name, { type: 'string', default: 'default' }])),
  });
const template = withParameters('a', 'b');
const up = async (name, goal, more) =>
  (await sandbox.wait(await stacks.up(name, { input: { ...goal.input, ...more } }))).outputs;

test('a value that has left the files is gone, and one that was given by name stays', async () => {
  const name = newName();
  await up(name, target(template, { environment: { parameters: { a: 'file' } }, parameters: { b: 'by name' } }));
  const next = target(template, { environment: { parameters: {} } });
  expect((await stacks.plan(name, next)).kept).toEqual({ parameters: ['b'], environments: [] });
  expect(await up(name, next)).toEqual({ a: 'default', b: 'by name' });
});

test('with no environment the whole earlier one stays, with its files and restrictions, until it is dropped', async () => {
  const name = newName();
  const resources = (given) => hot({ mapped: { type: 'My::Type' }, guarded: thing({ update_replace_value: given }) });
  const registry = { 'My::Type': 'mine.yaml', resources: { guarded: { restricted_actions: 'replace' } } };
  await sandbox.up(name, resources('one'), {
    environment: { resource_registry: registry },
    files: { 'mine.yaml': hot({ a: value(1) }) },
  });

  expect(await sandbox.plan(name, resources('one'))).toMatchObject({
    changes: [],
    kept: { environments: ['environment.yaml'] },
  });
  await sandbox.up(name, resources('one'));
  expect((await stacks.history(name)).map(({ goal }) => goal)).toEqual([1, 1]);
  await expect(sandbox.up(name, resources('two'))).rejects.toThrow('restricted_actions');
  await expect(up(name, target(resources('one')), { dropEnvironment: true })).rejects.toThrow(
    '"My::Type" is not known',
  );
});

test('a kept environment yields to a value by name, to unset, and to a template that drops a parameter', async () => {
  const name = newName();
  await up(
    name,
    target(template, { environment: { parameters: { a: 'file', b: 'file' } }, parameters: { a: 'by name' } }),
  );
  expect(await up(name, target(template))).toEqual({ a: 'by name', b: 'file' });
  expect(await up(name, target(template), { unset: ['b'] })).toEqual({ a: 'by name', b: 'default' });
  expect(await up(name, target(template))).toEqual({ a: 'by name', b: 'default' });
  expect(await up(name, target(withParameters('b')))).toEqual({ b: 'default' });
});

test('a default that no template declares is a warning, with a suggestion', async () => {
  const environment = { parameter_defaults: { flavour: 'x', inner: 'x' } };
  const files = { 'inner.yaml': withParameters('inner', 'flavor') };
  const { diagnostics } = await sandbox.plan(newName(), hot({ a: { type: 'inner.yaml' } }), { environment, files });
  expect(diagnostics).toMatchObject([
    { severity: 'warning', file: 'environment.yaml', suggestion: expect.stringContaining('flavor') },
  ]);
});
