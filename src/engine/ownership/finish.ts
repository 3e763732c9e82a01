// Records how an operation ended, and starts the rollback that a failure calls for.

import { CloudUnavailable } from '../../plugin/index.js';
import type { FencedTransaction, Outcome } from '../../store/index.js';
import { stackEvent } from '../../store/index.js';
import { collectSnapshot } from '../apply/snapshots.js';
import { messageOf, rootCause } from '../model/errors.js';
import { blobsOfGoal } from '../model/goal.js';
import { instanceToRecord } from '../model/instance-record.js';
import { rulesOf } from '../model/stack-actions.js';
import type { RunOutcome } from '../run/halt.js';
import { eventNotices } from '../run/notices.js';
import type { Run } from '../run/run.js';
import { startUndo } from './undo.js';

type Ending = Extract<RunOutcome, { kind: 'done' | 'failed' | 'superseded' }>;

/** In operations. */
const TRIM_EVERY = 20;

function outcomeOf(action: string, ending: Ending): Outcome {
  if (ending.kind === 'failed') return { status: 'FAILED', reason: messageOf(ending.error) };
  if (ending.kind === 'superseded') return { status: 'FAILED', reason: 'A newer operation took over.' };
  const reason = `Stack ${action} completed successfully`;
  return { status: 'COMPLETE', reason, settled: rulesOf(action).converges, deleted: action === 'DELETE' };
}

function callsForRollback({ options, tree, halt }: Run, ending: Ending): boolean {
  if (ending.kind !== 'failed' || !tree.root.row.rollback || !rulesOf(options.operation.action).isUndoable)
    return false;
  // With the cloud out of reach a rollback could only fail too, and would lose the way forward.
  return halt.reason?.kind !== 'cancelled' && !(rootCause(ending.error) instanceof CloudUnavailable);
}

/** Collecting takes what was saved off the instances, and with shared state a transaction may run again. */
const collected = new WeakMap<Run, ReturnType<typeof collectSnapshot>>();

export async function finish(transaction: FencedTransaction, run: Run, ending: Ending): Promise<void> {
  const { operation, request, services } = run.options;
  const { action } = operation;
  const root = transaction.rootAtStart;
  // What a superseded snapshot has saved stays on the instances, and the operation that follows deletes it.
  if ((root.scaling ?? root.operation) !== operation.number) return;

  const outcome = outcomeOf(action, ending);
  if (action === 'SNAPSHOT' && request.snapshotId) {
    const { contents, instances } = collected.get(run) ?? collectSnapshot(run);
    collected.set(run, { contents, instances });
    await transaction.snapshots.update(request.snapshotId, outcome, contents);
    await transaction.write({ resources: instances.map(instanceToRecord) });
  }
  await transaction.finishOperation(operation, outcome);
  if (operation.number % TRIM_EVERY === 0 && action !== 'DELETE')
    await transaction.trimHistory((goalId) => blobsOfGoal(transaction, goalId));
  // Event sinks get what Heat would send, and there a root stack does not change while it scales.
  if (run.isScaling) return;
  const { row } = run.tree.root;
  const event = stackEvent({ ...row, action, ...outcome }, run.clock.now());
  await transaction.write({ notices: eventNotices(run.journal.sinks, event, row.name) });

  if (callsForRollback(run, ending)) {
    const { credential, region } = request;
    await startUndo(transaction, services.store.keys, root, operation.userName, { credential, region });
  }
}
