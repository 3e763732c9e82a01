// The record of a nested stack.

import type { Report } from '../../template/index.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { identityOf } from '../evaluate/recorded.js';
import { defaultNameOf } from '../evaluate/resource-state.js';
import { risingId } from '../model/ids.js';
import type { Instance } from '../model/instance.js';
import { StackNode } from '../model/instance.js';
import { childLayout, type Layout } from '../model/layout.js';
import { type ChildGoal, storedGoalOf } from '../model/nested-goal.js';
import type { ParsedGoal } from '../model/parsed-goal.js';
import { shownGoal } from '../model/shown.js';
import type { Run } from '../run/run.js';

export function newChild(instance: Instance, createdAt: number): StackNode {
  const parent = instance.stack;
  const own = {
    id: risingId(),
    name: defaultNameOf(instance),
    parentId: parent.row.id,
    parentResource: instance.name,
  };
  const fresh = { depth: parent.row.depth + 1, nestedGoal: null, tags: [], createdAt, updatedAt: null };
  return new StackNode(Object.assign({}, parent.row, own, fresh), parent);
}

/** Lays out a nested stack's new goal, and encodes it for `storeGoal`. Both take long for a large group. */
export async function preparedLayout(
  evaluator: Evaluator,
  parsedGoal: ParsedGoal,
  child: StackNode,
  goal: ChildGoal,
  report: Report,
): Promise<Layout | undefined> {
  if (goal.members) await evaluator.slicer.budget.run(() => storedGoalOf(goal));
  const identity = identityOf(evaluator, child);
  return evaluator.fetcher.settle((note) => childLayout(parsedGoal, child.path, goal, identity, note), report);
}

/** Says whether the row has to be written again. */
export function recordGoal(evaluator: Evaluator, child: StackNode, layout: Layout, goal: ChildGoal): boolean {
  const nestedGoal = storedGoalOf(goal);
  const { goalId } = layout.parsedGoal;
  const isSame = child.row.goalId === goalId && child.row.nestedGoal === nestedGoal;
  Object.assign(child.row, shownGoal(layout), { goalId, nestedGoal });
  child.goal = goal;
  evaluator.layouts.set(child, layout);
  return !isSame;
}

export function storeGoal(run: Run, child: StackNode, layout: Layout, goal: ChildGoal): void {
  if (recordGoal(run.evaluator, child, layout, goal)) run.journal.touchStack(child);
}
