// Records on an instance what its template says, apart from running any handler.

import { isDeepStrictEqual } from 'node:util';
import type { Desired } from '../evaluate/desired.js';
import type { Entry } from '../evaluate/entry.js';
import type { Instance, LifecycleRules } from '../model/instance.js';
import { transition } from '../model/instance.js';
import { isDamaged, isReleased } from '../model/lifecycle.js';
import type { Decision } from '../plan/decide.js';
import { sourceOf } from '../plan/diff.js';
import { hasStaleValues, isPlaced, placedAs, requirementsOf } from '../plan/on-record.js';
import type { Run } from '../run/run.js';
import { complete } from '../run/step.js';

/** Records what a delete will need, and says whether any of that has changed. `lingering` are requirements to keep. */
export function recordPlacement(
  instance: Instance,
  entry: Entry,
  desired: Desired,
  hooks: readonly string[],
  lingering: readonly string[] = [],
): boolean {
  const required = requirementsOf(instance.stack, entry);
  const placed = placedAs(
    entry,
    desired,
    hooks,
    lingering.length > 0 ? [...new Set(required.concat(lingering))] : required,
  );
  if (isPlaced(instance, placed)) return false;
  Object.assign(instance, placed);
  return true;
}

/** Records the member `lifecycle`, and says whether it has changed. */
export function recordRules({ features }: Instance, rules: LifecycleRules | undefined): boolean {
  if (isDeepStrictEqual(features.rules, rules)) return false;
  features.rules = rules;
  return true;
}

/** Records the desired state as the one applied. */
export function recordApplied(instance: Instance, desired: Desired): void {
  instance.resolvedType = desired.type.known.handlers.type;
  instance.values = desired.values;
  instance.metadata = desired.metadata;
  instance.names = desired.names;
  instance.source = sourceOf(desired);
  if (desired.restored ?? instance.features.restored) instance.features.restored = desired.restored;
}

/** Nothing differs, but the record may: it may show a failure that touched nothing, or lack new names and secret marks. */
export function confirm(run: Run, instance: Instance, decision: Decision): void {
  if (hasStaleValues(instance, decision)) {
    recordApplied(instance, decision.desired);
    run.evaluator.views.delete(instance);
    run.journal.touch(instance);
  }
  if ((instance.status === 'COMPLETE' && !isDamaged(instance.lifecycle)) || isReleased(instance.lifecycle)) return;
  transition(run.journal, instance, { kind: 'applied' });
  complete(run, instance, 'UPDATE');
}
