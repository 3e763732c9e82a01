import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Election } from '../../src/store/shared/election.js';

/** A store with Swift's flaw, on which each step of each call waits for as many turns as `pauses` says. */
function racyStore(pauses) {
  const objects = new Map();
  let [steps, begun] = [0, 0];
  const pause = async () => {
    for (let turns = pauses[steps++] ?? 0; turns > 0; turns--) await nextTurn();
  };
  const connect = (callsToLive) => {
    const call = () => (callsToLive-- > 0 ? pause() : Promise.reject(new Error('killed')));
    return {
      get: (name) => call().then(() => objects.get(name)?.body),
      async create(name, body) {
        await call();
        if (objects.has(name)) return false;
        const version = ++begun;
        await pause();
        if (version > (objects.get(name)?.version ?? 0)) objects.set(name, { version, body });
        return true;
      },
    };
  };
  return { objects, connect };
}

test('writers that race and die agree on one content, although create-only writes may overlap', async () => {
  // A long pause outlasts the others' patience, so that later rounds begin under a leader that still lives.
  const pauses = fc.array(fc.constantFrom(0, 0, 0, 1, 2, 5, 9, 20, 3000), { minLength: 60, maxLength: 60 });
  const lives = fc.array(fc.constantFrom(2, 3, 4, 5, Infinity, Infinity), { minLength: 2, maxLength: 4 });
  const races = fc.sample(fc.tuple(pauses, lives), { seed: 1, numRuns: 150 }).map(async ([pauses, lives]) => {
    const { objects, connect } = racyStore(pauses);
    const results = await Promise.allSettled(
      [...lives, Infinity].map((calls, n) =>
        new Election(connect(calls), 'entry', () => 0).decide(Buffer.from(`of ${n}`), () => {}),
      ),
    );
    const decided = new Set(results.flatMap(({ value }) => value?.toString() ?? []));
    expect([...decided]).toEqual([objects.get('entry').body.toString()]);
  });
  await Promise.all(races);
});
