import fc from 'fast-check';
import { expect, test } from 'vitest';
import { attr as attributes, defineResource, prop } from '../../src/plugin/index.js';
import { startSandbox } from '../../src/testing/index.js';
import { attr, group, hot, param, ref } from '../support/templates.js';

/** A type whose "cloud" is a map, and which notes what is done to it. `label` is the resource's path. */
function recordingCloud() {
  const cloud = { things: new Map(), done: [], failing: new Set(), faults: [] };
  const failIfAsked = (step, { label }) => {
    if (cloud.failing.has(`${step} ${label}`)) throw new Error(`${step} refused`);
  };
  const checkUses = ({ label, uses, holds }) => {
    for (const id of [uses, holds])
      if (id && !cloud.things.has(id)) cloud.faults.push(`${label} was given ${id}, which is gone`);
  };
  const type = defineResource({
    type: 'Test::Thing',
    description: 'A thing.',
    properties: {
      label: prop.string('Its path.').required(),
      soft: prop.string('Changes in place.').updatable(),
      hard: prop.string('Replaces.'),
      uses: prop.string('An id that changes in place.').updatable(),
      holds: prop.string('An id that replaces.'),
    },
    attributes: attributes.cached({ soft: ['string', 'As set.'] }),
    find: async ({ marker }) => (cloud.things.has(marker) ? marker : undefined),
    read: async ({ physicalId }) => cloud.things.get(physicalId),
    usable: async ({ properties }) => properties.label.endsWith('a'),
    async create({ marker, properties, record }) {
      failIfAsked('create', properties);
      checkUses(properties);
      cloud.things.set(marker, properties);
      cloud.done.push(`create ${properties.label}`);
      failIfAsked('lose', properties);
      await record({ physicalId: marker });
    },
    async update({ physicalId, properties }) {
      failIfAsked('update', properties);
      checkUses(properties);
      cloud.things.set(physicalId, properties);
      cloud.done.push(`update ${properties.label}`);
    },
    async delete({ physicalId, properties }) {
      failIfAsked('delete', properties);
      if (cloud.things.delete(physicalId)) cloud.done.push(`delete ${properties.label}`);
    },
  });
  return { cloud, type };
}

const NAMES = ['a', 'b', 'c', 'd', 'e', 'f'];
const word = fc.constantFrom('x', 'y');
const pick = fc.option(fc.nat(5), { freq: 2 });
const node = fc.record({
  kind: fc.constantFrom('thing', 'thing', 'thing', 'nested', 'group', 'absent'),
  soft: word,
  hard: word,
  count: fc.nat(2),
  uses: pick,
  holds: pick,
  reads: pick,
});
const edit = fc.record({
  name: fc.constantFrom(...NAMES),
  change: node,
  keys: fc.subarray(['kind', 'soft', 'hard', 'count', 'uses', 'holds', 'reads'], { maxLength: 2 }),
});
const failure = fc.tuple(
  fc.constantFrom('create', 'lose', 'update', 'delete'),
  fc.constantFrom(...NAMES),
  fc.constantFrom('', '/inner', '/0'),
);
const step = fc.record({
  edits: fc.array(edit, { maxLength: 3 }),
  order: fc.option(fc.shuffledSubarray(NAMES, { minLength: NAMES.length }), { freq: 2 }),
  failures: fc.oneof(fc.constant([]), fc.array(failure, { maxLength: 6 })),
  rollback: fc.boolean(),
});

const PASSED = ['label', 'soft', 'hard', 'uses', 'holds'];
const files = {
  'nested.yaml': hot(
    { inner: { type: 'Test::Thing', properties: Object.fromEntries(PASSED.map((name) => [name, param(name)])) } },
    { 'OS::stack_id': ref('inner'), soft: attr('inner', 'soft') },
    { parameters: Object.fromEntries(PASSED.map((name) => [name, { type: 'string', default: '' }])) },
  ),
};

/** Each resource refers only to those before it in `order`, so there is no circle, but an edge can turn round. */
function templateOf(nodes, order) {
  const resources = {};
  const targets = [];
  for (const name of order) {
    const { kind, soft, hard, count, uses, holds, reads } = nodes[name];
    const target = (index) => (index === null ? undefined : targets[index % targets.length]);
    const [used, held, read] = [uses, holds, reads].map(target);
    const given = (label) => ({
      label,
      hard,
      soft: read ? attr(read, 'soft') : soft,
      uses: used && ref(used),
      holds: held && ref(held),
    });
    if (kind === 'thing') resources[name] = { type: 'Test::Thing', properties: given(name) };
    if (kind === 'nested') resources[name] = { type: 'nested.yaml', properties: given(`${name}/inner`) };
    if (kind === 'group') resources[name] = group(count, { type: 'Test::Thing', properties: given(`${name}/%index%`) });
    if (kind === 'thing' || kind === 'nested') targets.push(name);
  }
  return hot(resources);
}

const STEPS_OF = { create: ['create'], update: ['update'], replace: ['create', 'delete'], delete: ['delete'] };

test('random graphs through random edits and failures: an apply does what its plan said', async () => {
  const { cloud, type } = recordingCloud();
  await using sandbox = await startSandbox({ plugins: [{ types: [type] }] });
  const outcomes = new Map();
  let stacks = 0;

  async function property(first, steps) {
    const name = `random-${stacks++}`;
    const nodes = Object.fromEntries(NAMES.map((each, index) => [each, first[index]]));
    let order = NAMES;
    cloud.things.clear();
    let wasClean = true;

    for (const { edits, order: newOrder, failures, rollback } of [...steps, { edits: [], failures: [] }]) {
      for (const { name: edited, change, keys } of edits)
        nodes[edited] = { ...nodes[edited], ...Object.fromEntries(keys.map((key) => [key, change[key]])) };
      order = newOrder ?? order;
      const template = templateOf(nodes, order);
      Object.assign(cloud, {
        done: [],
        faults: [],
        failing: new Set(failures.map(([action, label, inner]) => `${action} ${label}${inner}`)),
      });

      const changes = await sandbox.changes(name, template, { files });
      expect(cloud.done).toEqual([]);
      const stack = await sandbox.up(name, template, { files, rollback });
      outcomes.set(stack.status, (outcomes.get(stack.status) ?? 0) + 1);
      if (failures.length === 0) expect(stack.status, stack.reason).toMatch(/^(CREATE|UPDATE)_COMPLETE$/);
      expect(cloud.faults).toEqual([]);

      const stepsOf = ({ action, path, certain }) =>
        (action === 'replace' && !certain ? ['create', 'update', 'delete'] : STEPS_OF[action]).map(
          (each) => `${each} ${path}`,
        );
      if (!stack.status.startsWith('ROLLBACK')) {
        // A create whose reply was lost shows as one still to be made; what it left is removed on the way.
        const tidying = wasClean
          ? []
          : changes.filter(({ action }) => action === 'create').map(({ path }) => `delete ${path}`);
        const allowed = [...changes.flatMap(stepsOf), ...tidying];
        expect(cloud.done.filter((done) => !allowed.includes(done))).toEqual([]);
      }
      if (/^(CREATE|UPDATE)_COMPLETE$/.test(stack.status)) {
        const promised = changes.filter(
          ({ certain, type: changed, action }) =>
            certain && changed === 'Test::Thing' && (wasClean || action !== 'delete'),
        );
        const wasNoThing = ({ reason }) => reason.startsWith('Its type changes');
        expect(
          promised
            .flatMap((change) => stepsOf(wasNoThing(change) ? { ...change, action: 'create' } : change))
            .filter((expected) => !cloud.done.includes(expected)),
        ).toEqual([]);
        expect(await sandbox.changes(name, template, { files })).toEqual([]);
      }
      wasClean = stack.status.endsWith('COMPLETE');
      if (wasClean) {
        const recorded = stack.resources
          .filter((resource) => resource.type === 'Test::Thing')
          .map(({ physicalId }) => physicalId);
        expect([...cloud.things.keys()].sort()).toEqual(recorded.sort());
        for (const { uses, holds } of cloud.things.values())
          for (const id of [uses, holds]) if (id) expect(recorded).toContain(id);
      }
    }

    expect((await sandbox.down(name)).status).toBe('DELETE_COMPLETE');
    expect([...cloud.things.keys()]).toEqual([]);
  }

  const graphs = fc.array(node, { minLength: NAMES.length, maxLength: NAMES.length });
  const numRuns = Number(process.env.CONVECT_TEST_RUNS ?? 100);
  await fc.assert(fc.asyncProperty(graphs, fc.array(step, { minLength: 2, maxLength: 6 }), property), {
    seed: 20261225,
    numRuns,
  });
  expect([...outcomes.keys()]).toEqual(
    expect.arrayContaining(['CREATE_FAILED', 'UPDATE_FAILED', 'UPDATE_COMPLETE', 'ROLLBACK_COMPLETE']),
  );
}, 600_000);
