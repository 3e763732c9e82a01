// Drops the cached attributes that a change has made stale, and notes whether something has read one too early.

import { RECLAIMED } from '../../plugin/index.js';
import type { ValueMap } from '../../template/index.js';
import { followersOf, follows, keepAttributes } from '../evaluate/freshness.js';
import type { Instance } from '../model/instance.js';
import { perRun, type Run } from '../run/run.js';

/** `isDue`: the template must be walked once more. `isRepeating`: it has been walked to its end already. */
export const repeatOf = perRun(() => ({ isDue: false, isRepeating: false }));

export function makeStale(run: Run, instance: Instance, kind: string): void {
  const { evaluator } = run;
  const { attributes } = instance;
  keepAttributes(instance, evaluator.typeOf(instance).handlers, (attribute) => !follows(attribute, kind));
  if (attributes === instance.attributes) return;
  evaluator.views.delete(instance);
  run.journal.touch(instance);
  if (evaluator.consulted.has(instance)) repeatOf(run).isDue = true;
}

/** Call it when an instance has changed in the cloud, with the values that it had and with those that it has. */
export function freshenFollowers(run: Run, instance: Instance, values: ValueMap, changed?: ReadonlySet<string>): void {
  if (instance.placement.external || run.options.operation.action === 'DELETE') return;
  for (const [follower, kind] of followersOf(run.evaluator, instance, values, changed)) {
    // What this operation has made keeps its first answers, so that a new stack is walked only once.
    // In a new stack nothing steps aside, so what comes back from that is a change for those too.
    const isNew = follower.features.createdIn === run.options.operation.number;
    if (!isNew || changed?.has(RECLAIMED)) makeStale(run, follower, kind);
  }
}
