// What each kind of operation does with a tree.
import { actOnStack, type StackAction } from './actions.js';
import { converge } from './converge.js';
import { faultsAsErrors } from './faults.js';
import { rootLayout } from './layout.js';
import { identityOf } from './recorded.js';
import { cleanUp, removeAll } from './remove.js';
import type { Run } from './run.js';
import { deleteSnapshotsOf, readSnapshotData } from './snapshots.js';

/** The actions that make the resources match the operation's goal. */
export const CONVERGING: ReadonlySet<string> = new Set(['CREATE', 'UPDATE', 'ROLLBACK', 'RESTORE']);

async function convergeRoot(run: Run): Promise<void> {
  const { session, tree } = run;
  const { services, operation, request } = run.options;
  const program = await services.programs.load(operation.rootId, operation.goalId);
  const layout = await faultsAsErrors({ program }, async (report) =>
    rootLayout(program, identityOf(session, tree.root), 'error', report),
  );
  if (!layout) throw new Error('The stored template cannot be read.');
  session.programs.set(operation.goalId, program);
  session.layouts.set(tree.root, layout);
  if (request.snapshotId) run.snapshots = await readSnapshotData(services.store, request.snapshotId);
  await converge(run, tree.root, layout);
  await cleanUp(run, tree.root);
}

export async function execute(run: Run): Promise<void> {
  const { action } = run.options.operation;
  if (CONVERGING.has(action)) return convergeRoot(run);
  if (action === 'DELETE') {
    await deleteSnapshotsOf(run.session);
    return removeAll(run, run.tree.root);
  }
  if (action === 'SNAPSHOT') run.snapshots = {};
  return actOnStack(run, run.tree.root, action as StackAction);
}
