// What a plan says of one resource.

import type { Effect } from '../../plugin/index.js';
import type { Place, ValueMap } from '../../template/index.js';
import type { Entry } from '../evaluate/entry.js';
import type { Instance } from '../model/instance.js';
import { isRetained } from '../model/instance.js';
import type { Layout } from '../model/layout.js';
import { placeOfMember } from '../model/layout.js';
import type { Tree } from '../model/tree.js';
import type { Decision } from './decide.js';
import type { Difference } from './diff.js';
import { mayExist } from './effects.js';

export interface PlanItem extends Pick<Difference, 'certain' | 'reason' | 'properties'> {
  readonly name: string;
  /** As the template writes it. */
  readonly type: string;
  readonly resolvedType: string;
  readonly action: Difference['action'] | 'delete';
  /** The properties as they will be; for a delete, as they are. */
  readonly values: ValueMap;
  /** The resources of the same stack that it refers to or depends on. */
  readonly needs: readonly string[];
  readonly instance?: Instance;
  /** The instance that goes on, or a stand-in for the one that will be made. */
  readonly subject?: Instance;
  /** Absent for what the template no longer has. */
  readonly decision?: Decision;
  /** What it is or holds is not known until the apply, which may then replace or delete any of it. */
  readonly deferred?: boolean;
  /** See up-to-date.ts. */
  readonly mayBeUpToDate?: boolean;
  readonly nested?: PlannedStack;
}

export interface PlannedStack {
  readonly layout: Layout | undefined;
  readonly items: readonly PlanItem[];
}

/** What a change does to the instance that exists. */
export interface Consequence {
  readonly effect: Effect | undefined;
  /** Why the cloud's object stays although the stack lets it go. */
  readonly keptBecause: string | undefined;
  /** It only takes back what the operation that is undone has done, so it needs no consent. */
  readonly isOwn: boolean;
  /** What happens to it out of the usual order. */
  readonly note?: string;
}

export interface PlacedItem {
  readonly item: PlanItem;
  /** Names joined with `/`. */
  readonly path: string;
  /** The layout of the stack that has the item. Absent if that whole stack goes. */
  readonly layout: Layout | undefined;
  /** Its definition, or for what the template no longer has, the definition of what holds it. */
  readonly place: Place;
  /** Where the published provider that this is, or is part of, came from. */
  readonly origin: string | undefined;
}

/** Every item at every depth, parents first. */
export function placedItems(root: PlannedStack, file: string): PlacedItem[] {
  const all: PlacedItem[] = [];
  function add({ layout, items }: PlannedStack, above: Pick<PlacedItem, 'place'> & Partial<PlacedItem>): void {
    for (const item of items) {
      const definition = layout?.template.resources.get(item.name);
      const placed = {
        item,
        path: above.path === undefined ? item.name : `${above.path}/${item.name}`,
        layout,
        place: layout && definition ? placeOfMember(layout.template, definition, 'type') : above.place,
        origin: item.decision?.desired.type.origin ?? above.origin,
      };
      all.push(placed);
      if (item.nested) add(item.nested, placed);
    }
  }
  add(root, { place: { file, path: [] } });
  return all;
}

/** Makes a test that holds for an item if `test` does for it, or for any item nested in it. */
function atAnyDepth(test: (item: PlanItem) => boolean): (item: PlanItem) => boolean {
  const holds = (item: PlanItem): boolean => test(item) || (item.nested?.items.some(holds) ?? false);
  return holds;
}

export const defersAnything = atAnyDepth(({ deferred }) => deferred === true);
export const changesAnything = atAnyDepth(({ action }) => action !== 'none');
export const surelyChanges = atAnyDepth(({ action, certain }) => action !== 'none' && certain);

/** The items of a stack's resources that exist, and that stay but change. */
export const outdatedItems = (items: readonly PlanItem[]): PlanItem[] =>
  items.filter(
    (item) => item.action !== 'delete' && item.instance?.lifecycle.phase === 'live' && changesAnything(item),
  );

/** Whether the apply will, or may, drop the item's instance from its stack. */
export function mayRemove({ action, instance, decision, deferred }: PlanItem): boolean {
  if (!instance || !mayExist(instance) || decision?.isGone) return false;
  return action === 'delete' || decision?.difference.action === 'replace' || deferred === true;
}

export function itemOf(
  entry: Entry,
  decision: Decision,
  subject: Instance,
  certain: boolean,
  mayBeUpToDate: boolean,
): PlanItem {
  const { desired, difference, prior, isGone } = decision;
  const { name, type } = entry.definition;
  const { action, reason, properties } = difference;
  const replacesNothing = action === 'replace' && (isGone || prior?.physicalId === undefined);
  const mayBeSwitchedOff = action === 'none' && !entry.certain;
  return {
    name,
    type,
    resolvedType: desired.type.known.handlers.type,
    action: replacesNothing ? 'create' : mayBeSwitchedOff ? 'delete' : action,
    certain: certain && difference.certain,
    reason: mayBeSwitchedOff ? 'Its condition is not known yet.' : reason,
    properties,
    values: desired.values,
    needs: entry.needs,
    instance: prior,
    subject,
    decision,
    deferred: !entry.certain,
    mayBeUpToDate,
  };
}

/** The deletion of all that is nested in an instance. */
export function innerDeletions(
  tree: Tree | undefined,
  instance: Instance,
  certain: boolean,
  reason: string,
): PlanItem[] {
  const inner = isRetained(instance) ? [] : (tree?.childOf(instance)?.instances() ?? []);
  return inner
    .filter(({ lifecycle }) => lifecycle.phase !== 'planned')
    .map((each) => deletion(tree, each, certain, reason));
}

export function deletion(tree: Tree | undefined, instance: Instance, certain: boolean, reason: string): PlanItem {
  const { name, type, resolvedType, values } = instance;
  const items = innerDeletions(tree, instance, certain, '');
  const nested = items.length > 0 ? { layout: undefined, items } : undefined;
  return {
    name,
    type,
    resolvedType,
    action: 'delete',
    certain,
    reason,
    properties: [],
    values,
    needs: [],
    instance,
    nested,
  };
}

export function withNestedItems(item: PlanItem, more: readonly PlanItem[]): PlanItem {
  if (more.length === 0) return item;
  return { ...item, nested: { layout: item.nested?.layout, items: [...(item.nested?.items ?? []), ...more] } };
}
