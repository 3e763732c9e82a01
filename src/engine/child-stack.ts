// The record of a nested stack.
import { encodeValue, hasSecret } from '../template/index.js';
import { risingId } from './ids.js';
import type { Instance } from './instance.js';
import type { Layout } from './layout.js';
import { type ChildGoal, childGoalToValue } from './nested-goal.js';
import { defaultNameOf } from './resource-state.js';
import type { Run } from './run.js';
import type { Session } from './session.js';
import { shownGoal } from './shown.js';
import { StackNode } from './tree.js';

export function newChild(instance: Instance): StackNode {
  const parent = instance.stack;
  const own = {
    id: risingId(),
    name: defaultNameOf(instance),
    parentId: parent.row.id,
    parentResource: instance.name,
  };
  const fresh = { depth: parent.row.depth + 1, nestedGoal: null, tags: '', createdAt: Date.now(), updatedAt: null };
  return new StackNode({ ...parent.row, ...own, ...fresh }, parent);
}

/** Says whether the row has to be written again. */
export function recordGoal(session: Session, child: StackNode, layout: Layout, goal: ChildGoal): boolean {
  const value = childGoalToValue(goal);
  const text = encodeValue(value);
  const { goalId } = layout.program;
  const isSame = child.row.goalId === goalId && child.row.nestedGoal === text;
  const nestedGoal = hasSecret(value) ? session.store.cipher.seal(text) : text;
  Object.assign(child.row, shownGoal(layout), { goalId, nestedGoal });
  child.goal = goal;
  session.layouts.set(child, layout);
  return !isSame;
}

export function storeGoal(run: Run, child: StackNode, layout: Layout, goal: ChildGoal): void {
  if (recordGoal(run.session, child, layout, goal)) run.journal.touchStack(child);
}
