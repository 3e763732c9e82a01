// A resource is up to date if a plan finds that an apply would neither change nor record anything of it, and would read
// nothing for it from the cloud. An apply that follows the plan at once need not evaluate it again.

import type { Entry } from '../evaluate/entry.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import type { Instance, StackNode } from '../model/instance.js';
import type { Layout } from '../model/layout.js';
import type { Tree } from '../model/tree.js';
import type { Decision } from './decide.js';
import { hasStaleValues, isPlaced, placedAs, requirementsOf } from './on-record.js';
import type { PlannedStack } from './plan-item.js';

export interface UpToDate {
  /** A provider is here only with all that is nested in it. */
  readonly instances: Set<Instance>;
  /** By stack, the layout with which it was planned. */
  readonly layouts: Map<StackNode, Layout>;
}

/** Whether the resource is up to date, as far as its own decision can tell. */
export function mayBeUpToDate(layout: Layout, entry: Entry, decision: Decision): boolean {
  const { desired, difference, prior } = decision;
  const { known, template } = desired.type;
  if (difference.action !== 'none' || !prior?.current || !entry.certain) return false;
  // A group's handlers, a look-up, rules and hooks act in every update.
  if ((known.handlers.composite && !template) || known.handlers.lookUp) return false;
  if (entry.definition.lifecycle || prior.features.rules || layout.registry.hooks(prior.name).length > 0) return false;
  const placed = placedAs(entry, desired, [], requirementsOf(prior.stack, entry));
  return isPlaced(prior, placed) && !hasStaleValues(prior, decision);
}

export async function upToDateIn({ slicer, consulted }: Evaluator, tree: Tree, root: PlannedStack): Promise<UpToDate> {
  const upToDate: UpToDate = { instances: new Set(), layouts: new Map() };
  /** Says whether all the stack's instances are up to date. */
  async function add({ layout, items }: PlannedStack, stack: StackNode): Promise<boolean> {
    if (!layout) return false;
    let count = 0;
    for (const { instance, nested, certain, mayBeUpToDate } of items) {
      if (slicer.isDue) await slicer.rest();
      const child = instance && tree.childOf(instance);
      const isWholeInside = !child || (nested !== undefined && (await add(nested, child)));
      if (!instance || !mayBeUpToDate || !certain || !isWholeInside || consulted.has(instance)) continue;
      upToDate.instances.add(instance);
      count++;
    }
    upToDate.layouts.set(stack, layout);
    return count === items.length && count === stack.instances().length;
  }
  await add(root, tree.root);
  return upToDate;
}
