// Records how an operation ended, and starts the rollback that a failure calls for.
import { CloudUnavailable } from '../plugin/index.js';
import { type Database, finishOperation, type Outcome, type RootRow, stackEvent } from '../store/index.js';
import { messageOf, ResourceFailure } from './errors.js';
import { CONVERGING } from './execute.js';
import { eventNotices } from './notices.js';
import { startRollback } from './rollback.js';
import type { Run } from './run.js';
import { sealSnapshot } from './snapshots.js';

function outcomeOf(
  {
    options: {
      operation: { action },
    },
    stopped,
  }: Run,
  error: unknown,
): Outcome {
  if (error !== undefined)
    return { status: 'FAILED', reason: stopped?.kind === 'cancelled' ? stopped.message : messageOf(error) };
  return {
    status: 'COMPLETE',
    reason: `Stack ${action} completed successfully`,
    settled: CONVERGING.has(action),
    deleted: action === 'DELETE',
  };
}

/** Call it inside a transaction. `error` is undefined if all went well. */
export async function finish(db: Database, root: RootRow, run: Run, error: unknown): Promise<void> {
  const { operation, request, services } = run.options;
  const { action } = operation;
  const outcome = outcomeOf(run, error);
  if (action === 'SNAPSHOT' && request.snapshotId) {
    const { status, reason } = outcome;
    await db
      .updateTable('snapshots')
      .set({ status, reason, data: sealSnapshot(run) })
      .where('id', '=', request.snapshotId)
      .execute();
  }
  if (root.operation !== operation.number) return;
  await finishOperation(db, operation, outcome);
  const { row } = run.tree.root;
  const notices = eventNotices(services.store, run.journal.sinks, stackEvent({ ...row, action, ...outcome }), row.name);
  if (notices.length > 0) await db.insertInto('outbox').values(notices).execute();

  // With the cloud out of reach a rollback could only fail too, and would lose the way forward.
  const isOutOfReach = (error instanceof ResourceFailure ? error.cause : error) instanceof CloudUnavailable;
  const mayRollBack =
    (action === 'CREATE' || action === 'UPDATE') && !isOutOfReach && run.stopped?.kind !== 'cancelled';
  if (error !== undefined && mayRollBack && row.rollback)
    await startRollback(services.store, db, root, operation.userName, request);
}
