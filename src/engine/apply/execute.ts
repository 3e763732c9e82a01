// What each kind of operation does with a tree.

import { identityOf } from '../evaluate/recorded.js';
import { faultsAsErrors } from '../model/faults.js';
import { rootLayout } from '../model/layout.js';
import type { StackAction } from '../model/stack-actions.js';
import { rulesOf } from '../model/stack-actions.js';
import { actOnStack } from './actions.js';
import { converge } from './converge.js';
import { cleanUp, removeAll } from './remove.js';
import type { Run } from './run.js';
import { deleteAllSnapshots, discardUnfinishedSnapshot } from './snapshots.js';

async function convergeRoot(run: Run): Promise<void> {
  const { evaluator, tree } = run;
  const { services, operation } = run.options;
  const parsedGoal = await services.parsedGoals.load(operation.rootId, operation.goalId);
  const layout = await faultsAsErrors({ parsedGoal }, async (report) =>
    rootLayout(parsedGoal, identityOf(evaluator, tree.root), 'error', report),
  );
  if (!layout) throw new Error('The stored template cannot be read.');
  evaluator.parsedGoals.set(operation.goalId, parsedGoal);
  evaluator.layouts.set(tree.root, layout);

  await converge(run, tree.root, layout);
  await cleanUp(run, tree.root);
}

export async function execute(run: Run): Promise<void> {
  const { action } = run.options.operation;
  await discardUnfinishedSnapshot(run);
  if (rulesOf(action).converges) return convergeRoot(run);
  if (action !== 'DELETE') return actOnStack(run, run.tree.root, action as StackAction);
  await deleteAllSnapshots(run);
  await removeAll(run, run.tree.root);
}
