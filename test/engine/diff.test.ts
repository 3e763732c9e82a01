import { expect, test } from 'vitest';
import { newInstance } from '../../src/engine/model/instance.js';
import { diff } from '../../src/engine/plan/diff.js';
import { knownType } from '../../src/engine/types/catalog.js';
import { defineResource, fromPlain, prop, UNKNOWN } from '../../src/plugin/index.js';

const known = knownType(
  defineResource({
    type: 'Test::Thing',
    description: 'A thing.',
    properties: {
      soft: prop.string('Changes in place.').updatable(),
      size: prop.integer('Grows in place.').updatable(),
      hard: prop.string('Replaces.'),
      frozen: prop.string('Never changes.').immutable(),
    },
    replaceOn: ({ size }, { previous }) => (typeof size === 'number' && size < previous.size ? ['size'] : []),
  }),
);
const RECORDED = { soft: 'a', size: 2, hard: 'a', frozen: 'a' };

function differenceOf(change, lifecycle = { phase: 'live' }, isUsable = true) {
  const prior = {
    ...newInstance(undefined, { name: 'a', type: 'Test::Thing' }, 'Test::Thing', 0),
    lifecycle,
    values: fromPlain(RECORDED),
  };
  return diff(prior, { type: { known }, values: fromPlain({ ...RECORDED, ...change }), metadata: null }, isUsable);
}

test.for([
  [{}, 'none', true],
  [{ soft: 'b' }, 'update', true],
  [{ soft: undefined }, 'update', true],
  [{ size: 3 }, 'update', true],
  [{ size: 1 }, 'replace', true],
  [{ hard: 'b' }, 'replace', true],
  [{ soft: UNKNOWN }, 'update', false],
  [{ soft: 'b', hard: UNKNOWN }, 'replace', false],
])('%o means %s, and certain is %s', ([change, action, certain]) => {
  expect(differenceOf(change)).toMatchObject({ action, certain });
});

test('a replacement names the properties that force it, and an immutable property is refused', () => {
  const { properties } = differenceOf({ soft: 'b', hard: 'b' });
  expect(properties.map(({ name, replaces }) => [name, replaces])).toEqual([
    ['soft', false],
    ['hard', true],
  ]);
  expect(differenceOf({ frozen: 'b' }).refusal.property).toBe('frozen');
});

test.for([
  [{ phase: 'planned' }, true, 'create'],
  [{ phase: 'creating' }, true, 'create'],
  [{ phase: 'live', unsettled: ['soft'] }, true, 'update'],
  [{ phase: 'live', damaged: true }, true, 'none'],
  [{ phase: 'live', damaged: true }, false, 'replace'],
  [{ phase: 'live', unhealthy: true }, true, 'replace'],
  [{ phase: 'deleting' }, true, 'replace'],
])('with nothing changed, %o that is usable (%s) means %s', ([lifecycle, isUsable, action]) => {
  expect(differenceOf({}, lifecycle, isUsable).action).toBe(action);
});
