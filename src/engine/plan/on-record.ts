// Whether an instance's record already says what its template does, apart from what `diff` compares.

import { isDeepStrictEqual } from 'node:util';
import { hasSecret, mask, same } from '../../template/index.js';
import type { Desired } from '../evaluate/desired.js';
import type { Entry } from '../evaluate/entry.js';
import type { Instance, Placement, StackNode } from '../model/instance.js';
import type { Decision } from './decide.js';
import { sourceOf } from './diff.js';

/** What a delete will need to know. */
export type Placed = Pick<Instance, 'type' | 'requires' | 'updatePolicy' | 'placement'>;

const sameList = (a: readonly string[] = [], b: readonly string[] = []): boolean =>
  a.length === b.length && a.every((item, i) => item === b[i]);
const orNothing = (list: readonly string[]): readonly string[] | undefined => (list.length > 0 ? list : undefined);

export function requirementsOf(stack: StackNode, entry: Entry): string[] {
  return entry.needs.map((name) => stack.current(name)?.id).filter((id) => id !== undefined);
}

export function placedAs(entry: Entry, desired: Desired, hooks: readonly string[], requires: string[]): Placed {
  const placement: Placement = {
    external: desired.externalId === undefined ? undefined : true,
    deletionPolicy: desired.deletionPolicy === 'Delete' ? undefined : desired.deletionPolicy,
    provides: orNothing(entry.provides),
    after: orNothing(entry.after),
    deleteHooks: orNothing(hooks.filter((hook) => hook.endsWith('-delete'))),
  };
  return { type: entry.definition.type, requires, updatePolicy: desired.updatePolicy, placement };
}

export function isPlaced(instance: Instance, { type, requires, updatePolicy, placement }: Placed): boolean {
  const old = instance.placement;
  return (
    instance.type === type &&
    old.deletionPolicy === placement.deletionPolicy &&
    old.external === placement.external &&
    sameList(instance.requires, requires) &&
    sameList(old.provides, placement.provides) &&
    sameList(old.after, placement.after) &&
    sameList(old.deleteHooks, placement.deleteHooks) &&
    same(instance.updatePolicy, updatePolicy)
  );
}

/** Where nothing differs, the record may still lack new names or secret marks. */
export function hasStaleValues(instance: Instance, { desired, previous }: Decision): boolean {
  return (
    previous !== undefined ||
    instance.source !== sourceOf(desired) ||
    instance.features.restored !== desired.restored ||
    (desired.type.known.handlers.composite !== undefined && !same(instance.values, desired.values)) ||
    ((hasSecret(desired.values) || hasSecret(instance.values)) && !same(mask(desired.values), mask(instance.values))) ||
    (desired.names !== instance.names && !isDeepStrictEqual(desired.names, instance.names))
  );
}
