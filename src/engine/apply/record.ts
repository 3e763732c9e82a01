// Records on an instance what its template says, apart from running any handler.

import { isDeepStrictEqual } from 'node:util';
import { hasSecret, mask, same } from '../../template/index.js';
import type { Desired } from '../evaluate/desired.js';
import type { Entry } from '../evaluate/entry.js';
import type { Instance, LifecycleRules, Placement, StackNode } from '../model/instance.js';
import { transition } from '../model/instance.js';
import { isDamaged, isReleased } from '../model/lifecycle.js';
import type { Decision } from '../plan/decide.js';
import { sourceOf } from '../plan/diff.js';
import type { Run } from '../run/run.js';
import { complete } from '../run/step.js';

const sameList = (a: readonly string[] = [], b: readonly string[] = []): boolean =>
  a.length === b.length && a.every((item, i) => item === b[i]);
const orNothing = (list: readonly string[]): readonly string[] | undefined => (list.length > 0 ? list : undefined);

export function requirementsOf(stack: StackNode, entry: Entry): string[] {
  return entry.needs.flatMap((name) => stack.current(name)?.id ?? []);
}

/** Records what a delete will need, and says whether any of that has changed. `lingering` are requirements to keep. */
export function recordPlacement(
  instance: Instance,
  entry: Entry,
  desired: Desired,
  hooks: readonly string[],
  lingering: readonly string[] = [],
): boolean {
  const old = instance.placement;
  const requires = [...new Set([...requirementsOf(instance.stack, entry), ...lingering])];
  const placement: Placement = {
    external: desired.externalId === undefined ? undefined : true,
    deletionPolicy: desired.deletionPolicy === 'Delete' ? undefined : desired.deletionPolicy,
    provides: orNothing(entry.provides),
    after: orNothing(entry.after),
    deleteHooks: orNothing(hooks.filter((hook) => hook.endsWith('-delete'))),
  };
  const isSame =
    instance.type === entry.definition.type &&
    old.deletionPolicy === placement.deletionPolicy &&
    old.external === placement.external &&
    sameList(instance.requires, requires) &&
    sameList(old.provides, placement.provides) &&
    sameList(old.after, placement.after) &&
    sameList(old.deleteHooks, placement.deleteHooks) &&
    same(instance.updatePolicy, desired.updatePolicy);
  if (!isSame)
    Object.assign(instance, { type: entry.definition.type, requires, updatePolicy: desired.updatePolicy, placement });
  return !isSame;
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
export function confirm(run: Run, instance: Instance, { desired, previous }: Decision): void {
  const isStale =
    previous !== undefined ||
    instance.source !== sourceOf(desired) ||
    instance.features.restored !== desired.restored ||
    (desired.type.known.handlers.composite && !same(instance.values, desired.values)) ||
    (hasSecret([desired.values, instance.values]) && !same(mask(desired.values), mask(instance.values))) ||
    !isDeepStrictEqual(desired.names, instance.names);
  if (isStale) {
    recordApplied(instance, desired);
    run.evaluator.views.delete(instance);
    run.journal.touch(instance);
  }
  if ((instance.status === 'COMPLETE' && !isDamaged(instance.lifecycle)) || isReleased(instance.lifecycle)) return;
  transition(run.journal, instance, { kind: 'applied' });
  complete(run, instance, 'UPDATE');
}
