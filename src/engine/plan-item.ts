// What a plan says of one resource.
import type { ValueMap } from '../template/index.js';
import type { Decision } from './decide.js';
import type { Difference } from './diff.js';
import type { Instance } from './instance.js';
import type { Layout } from './layout.js';
import type { Entry } from './outline.js';
import type { Tree } from './tree.js';

export interface PlanItem extends Pick<Difference, 'certain' | 'reason' | 'properties'> {
  readonly name: string;
  /** As the template writes it. */
  readonly type: string;
  readonly resolvedType: string;
  readonly action: Difference['action'] | 'delete';
  /** The properties as they will be; for a delete, as they are. */
  readonly values: ValueMap;
  /** The ids that the look-ups gave. */
  readonly names?: Record<string, string>;
  /** The resources of the same stack that it refers to or depends on. */
  readonly needs: readonly string[];
  readonly instance?: Instance;
  /** Where its provider was published. */
  readonly origin?: string;
  /** What it is or holds is not known until the apply, which may then replace or delete any of it. */
  readonly deferred?: boolean;
  readonly nested?: PlannedStack;
}

export interface PlannedStack {
  readonly layout: Layout | undefined;
  readonly items: readonly PlanItem[];
}

export const changesAnything = (item: PlanItem): boolean =>
  item.action !== 'none' || (item.nested?.items.some(changesAnything) ?? false);

export function itemOf(entry: Entry, { desired, difference, prior, isGone }: Decision, certain: boolean): PlanItem {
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
    names: desired.names,
    needs: entry.needs,
    instance: prior,
    origin: desired.type.origin,
    deferred: !entry.certain,
  };
}

const staysInCloud = ({ progress }: Instance): boolean =>
  progress.external === true || progress.deletionPolicy === 'Retain';

/** The deletion of all that is nested in an instance. */
export function innerDeletions(
  tree: Tree | undefined,
  instance: Instance,
  certain: boolean,
  reason: string,
): PlanItem[] {
  const inner = staysInCloud(instance) ? [] : (tree?.childOf(instance)?.instances() ?? []);
  return inner
    .filter(({ progress }) => progress.phase !== 'planned')
    .map((each) => deletion(tree, each, certain, reason));
}

export function deletion(tree: Tree | undefined, instance: Instance, certain: boolean, why: string): PlanItem {
  const { name, type, resolvedType, values } = instance;
  const items = innerDeletions(tree, instance, certain, 'What holds it goes.');
  const nested = items.length > 0 ? { layout: undefined, items } : undefined;
  const reason = staysInCloud(instance) ? `${why} It stays in the cloud.` : why;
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
