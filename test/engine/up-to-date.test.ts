// An apply passes over what its plan has just found up to date. That must never show in the result.
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { attr as attributes, defineResource, prop } from '../../src/plugin/index.js';
import { testInput } from '../../src/testing/cloud.js';
import { startSandbox } from '../../src/testing/index.js';
import { attr, group, hot, param, value } from '../support/templates.js';

function probe() {
  const seen = { evaluated: [], reading: 'first' };
  const type = defineResource({
    type: 'Test::Probe',
    description: 'Notes each time that it is evaluated.',
    properties: { label: prop.string('Any text.').updatable() },
    attributes: attributes.live({ reading: ['string', 'As the cloud has it now.'] }),
    translate(given) {
      seen.evaluated.push(given.get('label'));
      return given;
    },
    read: async () => ({ reading: seen.reading }),
    async create() {},
    async update() {},
    async delete() {},
  });
  return { seen, plugins: [{ types: [type] }] };
}

const probed = (label, more) => ({ type: 'Test::Probe', properties: { label }, ...more });
const withLabel = (more) => ({ parameters: { label: { type: 'string', ...more } } });

/** Plans, runs `between`, and applies that plan. */
async function upAround(sandbox, name, template, options, between) {
  const target = { input: testInput(template, options) };
  const { approval } = await sandbox.stacks.plan(name, target);
  await between();
  return sandbox.wait(await sandbox.stacks.up(name, target, { approval }));
}

function takeOverClock() {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
}

const waitLong = () => vi.setSystemTime(Date.now() + 31_000);

test('an apply evaluates again only what changes, and what needs that', async () => {
  const { seen, plugins } = probe();
  await using sandbox = await startSandbox({ plugins });
  const files = { 'member.yaml': hot({ inner: probed(param('label')) }, {}, withLabel()) };
  const templateOf = (label) =>
    hot({
      alone: probed('alone'),
      changing: probed(label),
      after: probed('after', { depends_on: 'changing' }),
      members: group(2, { type: 'member.yaml', properties: { label: 'member %index%' } }),
    });
  await sandbox.up('web', templateOf('old'), { files });

  const stack = await upAround(sandbox, 'web', templateOf('new'), { files }, () => seen.evaluated.splice(0));
  expect(stack.status).toBe('UPDATE_COMPLETE');
  expect(seen.evaluated).toEqual(['new', 'after']);

  takeOverClock();
  await upAround(sandbox, 'web', templateOf('new'), { files }, () => {
    waitLong();
    seen.evaluated.length = 0;
  });
  expect(seen.evaluated.sort()).toEqual(['after', 'alone', 'member 0', 'member 1', 'new']);
});

test('what comes from the cloud is read again, in a provider and on the way into one', async () => {
  const { seen, plugins } = probe();
  await using sandbox = await startSandbox({ plugins });
  const copied = { copy: attr('copy', 'value') };
  const files = {
    'reader.yaml': hot({ source: probed('source'), copy: value(attr('source', 'reading')) }, copied),
    'taker.yaml': hot({ copy: value(param('label')) }, copied, withLabel()),
  };
  const template = hot(
    { reader: { type: 'reader.yaml' }, taker: { type: 'taker.yaml', properties: { label: attr('reader', 'copy') } } },
    { copy: attr('taker', 'copy') },
  );
  await sandbox.up('web', template, { files });
  const stack = await upAround(sandbox, 'web', template, { files }, () => {
    seen.reading = 'second';
  });
  expect(stack.outputs.copy).toBe('second');
});

const NAMES = ['a', 'b', 'c', 'd'];
const part = fc.record({
  kind: fc.constantFrom('value', 'provider', 'group'),
  text: fc.constantFrom('x', 'y', param('label'), 'before'),
  depends: fc.boolean(),
  retains: fc.boolean(),
});
const design = fc.record({
  ...Object.fromEntries(NAMES.map((name) => [name, part])),
  hidden: fc.boolean(),
  innerRetains: fc.boolean(),
  suffix: fc.constantFrom('1', '2'),
  description: fc.constantFrom('One.', 'Two.'),
});
const edit = fc.tuple(
  design,
  fc.subarray([...NAMES, 'hidden', 'innerRetains', 'suffix', 'description'], { maxLength: 2 }),
);

function written({ hidden, innerRetains, suffix, description, ...parts }) {
  const inner = {
    first: value(param('label')),
    last: value(attr('first', 'value'), innerRetains && { deletion_policy: 'Retain' }),
  };
  const output = { list_join: ['', [attr('last', 'value'), suffix]] };
  const files = { 'inner.yaml': hot(inner, { value: output }, { description, ...withLabel() }) };
  const resources = {};
  const outputs = {};
  for (const [index, name] of NAMES.entries()) {
    const { kind, text, depends, retains } = parts[name];
    const before = NAMES[index - 1];
    const label = text === 'before' && before ? outputs[before] : text;
    const provider = { type: 'inner.yaml', properties: { label } };
    resources[name] = {
      ...{ value: value(label), provider, group: group(2, provider) }[kind],
      ...(depends && before && { depends_on: before }),
      ...(retains && { deletion_policy: 'Retain' }),
    };
    outputs[name] = attr(name, kind === 'group' ? 'resource.1.value' : 'value');
  }
  return [hot(resources, outputs, withLabel({ default: 'given', hidden })), { files }];
}

/** All that is stored of a stack, without its ids and times. */
async function recordsOf({ runtime }, { id, outputs }) {
  const records = runtime.store.tree(id);
  const stacks = await records.liveStacks();
  const resources = [];
  for await (const run of records.resources.all()) resources.push(...run);
  const names = new Map(resources.map((each) => [each.id, each.name]));
  const rows = [
    ...stacks.map(({ parentResource, goalId, nestedGoal, description, status }) => [
      parentResource,
      goalId,
      nestedGoal,
      description,
      status,
    ]),
    ...resources.map(({ name, type, action, status, requires, state }) => [
      name,
      type,
      action,
      status,
      requires.map((each) => names.get(each)),
      state,
    ]),
  ];
  return { outputs, rows: rows.map((row) => JSON.stringify(row)).sort() };
}

test('random edits leave the same records, whether the apply follows its plan at once or much later', async () => {
  takeOverClock();
  await using sandbox = await startSandbox();
  let runs = 0;
  async function property(first, edits) {
    const run = runs++;
    let current = first;
    for (const [other, keys] of [[first, []], ...edits]) {
      current = { ...current, ...Object.fromEntries(keys.map((key) => [key, other[key]])) };
      const quick = await upAround(sandbox, `quick-${run}`, ...written(current), () => {});
      const late = await upAround(sandbox, `late-${run}`, ...written(current), waitLong);
      expect(quick.status, quick.reason).toMatch(/_COMPLETE$/);
      expect(await recordsOf(sandbox, quick)).toEqual(await recordsOf(sandbox, late));
    }
  }
  const edits = fc.array(edit, { minLength: 3, maxLength: 5 });
  const numRuns = Number(process.env.CONVECT_TEST_RUNS ?? 15);
  await fc.assert(fc.asyncProperty(design, edits, property), { seed: 20261231, numRuns });
});
