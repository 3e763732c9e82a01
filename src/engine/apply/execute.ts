// What each kind of operation does with a tree.

import { holdingsOf } from '../evaluate/holdings.js';
import { identityOf } from '../evaluate/recorded.js';
import { isInterruption } from '../model/errors.js';
import { faultsAsErrors } from '../model/faults.js';
import type { Layout } from '../model/layout.js';
import { rootLayout } from '../model/layout.js';
import type { StackAction } from '../model/stack-actions.js';
import { rulesOf } from '../model/stack-actions.js';
import type { Run } from '../run/run.js';
import { actOnStack } from './actions.js';
import { cleanUp } from './clean-up.js';
import { converge } from './converge.js';
import { foresightOf } from './foresight.js';
import { repeatOf } from './freshen.js';
import { giveBack, reconnect } from './give-back.js';
import { removeAll } from './remove.js';
import { resizeDue } from './resize.js';
import { recoverDeletionPolicies } from './salvage.js';
import { deleteAllSnapshots, discardUnfinishedSnapshot } from './snapshots.js';
import { removeTwins } from './twins.js';

/** Attributes that follow each other in a longer chain are left for the next update. */
const MAX_WALKS = 4;

async function walkAndCleanUp(run: Run, layout: Layout): Promise<void> {
  const foresight = foresightOf(run);
  foresight.isWalking = true;
  await converge(run, run.tree.root, layout).finally(() => {
    foresight.isWalking = false;
  });
  for (const instance of run.tree.instances()) {
    if (!instance.features.lent) continue;
    instance.features.lent = undefined;
    run.journal.touch(instance);
  }
  await removeTwins(run);
  await cleanUp(run, run.tree.root);
  await reconnect(run);
}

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

  holdingsOf(evaluator).isWanted = (key, asker) => foresightOf(run).isWanted(key, asker);
  const repeat = repeatOf(run);
  try {
    for (let walks = 0; walks === 0 || (repeat.isDue && walks < MAX_WALKS); walks++) {
      Object.assign(repeat, { isDue: false, isRepeating: walks > 0 });
      await walkAndCleanUp(run, layout);
    }
  } catch (error) {
    // Work that was only interrupted goes on later, from where it is.
    if (!isInterruption(run.halt.failure ?? error)) await giveBack(run);
    throw error;
  }
}

export async function execute(run: Run): Promise<void> {
  const { action } = run.options.operation;
  if (action !== 'DELETE') run.tree.checkIsReadable();
  if (run.isScaling) return resizeDue(run);
  await discardUnfinishedSnapshot(run);
  if (rulesOf(action).converges) return convergeRoot(run);
  if (action !== 'DELETE') return actOnStack(run, run.tree.root, action as StackAction);
  await recoverDeletionPolicies(run);
  await deleteAllSnapshots(run);
  // A twin may use what is about to be deleted, as a port uses its network.
  await removeTwins(run);
  await removeAll(run, run.tree.root);
  await removeTwins(run, 'last');
}
