// Which of a resource's instances may serve it. Besides the current one, those are the survivors of earlier operations.

import type { Evaluator } from '../evaluate/evaluator.js';
import { InstanceState } from '../evaluate/resource-state.js';
import type { Instance } from '../model/instance.js';
import { type LifecycleEvent, nextState } from '../model/lifecycle.js';
import type { KnownType } from '../types/catalog.js';

/** The current instance comes first. But a rollback prefers those that were there after the operation `returnsTo`. */
export function inOrderOfPreference(
  instances: readonly Instance[],
  returnsTo: number | undefined,
): readonly Instance[] {
  if (instances.length < 2) return instances;
  const isLater = ({ features }: Instance): boolean => returnsTo !== undefined && (features.createdIn ?? 0) > returnsTo;
  return instances.toSorted((a, b) => +isLater(a) - +isLater(b) || +b.current - +a.current);
}

export const callingOff = ({ handlers }: KnownType): LifecycleEvent => ({
  kind: 'delete-called-off',
  mustReclaim: handlers.reclaim !== undefined,
});

/** For an instance whose delete has begun and has left it whole: a copy, as it would be if that were called off. */
export async function withDeleteCalledOff(
  evaluator: Evaluator,
  instance: Instance,
  type: KnownType,
): Promise<Instance | undefined> {
  const { lifecycle, placement, resolvedType, physicalId } = instance;
  const { handlers } = type;
  if (lifecycle.phase !== 'deleting' || !lifecycle.wasLive || resolvedType !== handlers.type) return undefined;
  // A later delete would take this one's snapshot for its own, and so lose what was written since.
  if (placement.deletionPolicy === 'Snapshot') return undefined;
  // Each resource of a nested stack is asked for itself, and a type with no `delete` has nothing but its record.
  const isWhole =
    handlers.composite ||
    !handlers.delete ||
    (physicalId !== undefined && (await handlers.isWhole?.(new InstanceState(evaluator, instance))));
  return isWhole ? { ...instance, lifecycle: nextState(lifecycle, callingOff(type)) } : undefined;
}
