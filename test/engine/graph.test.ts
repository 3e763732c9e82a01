import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findCircle, Graph } from '../../src/engine/model/graph.js';
import { TimeSlicer } from '../../src/engine/model/time-slicer.js';
import { atOnce } from '../../src/template/work/slices.js';

async function walked(graph, visit = async () => {}, control = {}) {
  const log = [];
  const error = await graph
    .walk(
      async (item) => {
        log.push(`start ${item}`);
        await visit(item);
        log.push(`end ${item}`);
      },
      { slicer: new TimeSlicer(), ...control },
    )
    .catch((thrown) => thrown);
  return { log, error };
}

function graphOf(items) {
  const graph = new Graph();
  for (const item of items) graph.add(item);
  return graph;
}

test('each item starts once, after all that it follows have ended', async () => {
  const edges = fc.array(fc.tuple(fc.nat(11), fc.nat(11), fc.boolean()).filter(([a, b]) => a < b));
  const property = fc.asyncProperty(edges, async (pairs) => {
    const items = Array.from({ length: 12 }, (_, index) => 11 - index);
    const graph = graphOf(items);
    for (const [first, then, isByKey] of pairs) {
      if (!isByKey) graph.order(first, then);
      else
        for (const [item, precedes, follows] of [
          [first, [`${first}`], []],
          [then, [], [`${first}`]],
        ])
          graph.orderByKeys(item, precedes, follows);
    }
    const { log } = await walked(graph);
    expect(log).toHaveLength(24);
    for (const [first, then] of pairs) expect(log.indexOf(`end ${first}`)).toBeLessThan(log.indexOf(`start ${then}`));
  });
  await fc.assert(property, { seed: 17 });
});

test('after a failure nothing more starts, what is running ends, and the first cause is thrown', async () => {
  const graph = graphOf(['slow', 'bad', 'later']);
  graph.order('slow', 'later');
  const { log, error } = await walked(graph, async (item) => {
    if (item === 'bad') throw new Error('first');
    await new Promise((resolve) => setTimeout(resolve, 5));
  });
  expect([log, error.message]).toEqual([['start slow', 'start bad', 'end slow'], 'first']);
});

test('where implicit dependencies form a circle, the item that gives way goes first', async () => {
  const graph = graphOf(['a', 'b']);
  graph.orderByKeys('a', ['x'], ['y']);
  graph.orderByKeys('b', ['y'], ['x']);
  expect((await walked(graph, undefined, { givesWay: (item) => item === 'b' })).log).toEqual([
    'start b',
    'end b',
    'start a',
    'end a',
  ]);
});

test('a circle is found at the end of a chain too long for recursion', () => {
  const needs = new Map(Array.from({ length: 50_000 }, (_, index) => [`${index}`, { needs: [`${index + 1}`] }]));
  expect(atOnce(findCircle(needs))).toBeUndefined();
  needs.set('50000', { needs: ['49999'] });
  expect(atOnce(findCircle(needs))).toEqual(['49999', '50000']);
});
