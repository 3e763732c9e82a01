import { type Caller, deleteSnapshotsOf, type PlanRequest, Refusal } from '../engine/index.js';
import { getOperation, listSnapshots, type SnapshotRow, type StackSummary } from '../store/index.js';
import type { Runtime } from './runtime.js';

/** By id, or else the newest with that name. */
export async function requireSnapshot(runtime: Runtime, stack: StackSummary, id: string): Promise<SnapshotRow> {
  const rows = await listSnapshots(runtime.store.db, stack.id);
  const row = rows.find((each) => each.id === id) ?? rows.findLast((each) => each.name === id);
  if (!row) throw new Refusal('not-found', `The Snapshot (${id}) for Stack (${stack.name}) could not be found.`);
  return row;
}

export async function deleteSnapshot(runtime: Runtime, caller: Caller, stack: StackSummary, id: string): Promise<void> {
  const row = await requireSnapshot(runtime, stack, id);
  if (row.status === 'IN_PROGRESS' && stack.status === 'IN_PROGRESS') {
    throw new Refusal('not-supported', 'A snapshot that is being taken cannot be deleted.');
  }
  await deleteSnapshotsOf(await runtime.engine.session(caller, stack), row.id);
}

/** A request to return to the goal that an operation had. */
export async function earlierGoal(runtime: Runtime, stack: StackSummary, number: number): Promise<PlanRequest> {
  const operation = await getOperation(runtime.store.db, stack.id, number);
  if (!operation) throw new Refusal('not-found', `The history of ${stack.name} has no entry ${number}.`);
  return { name: stack.name, stack, program: await runtime.engine.host.programs.load(stack.id, operation.goalId) };
}

export async function restoreRequest(runtime: Runtime, stack: StackSummary, id: string): Promise<PlanRequest> {
  const row = await requireSnapshot(runtime, stack, id);
  if (row.status !== 'COMPLETE')
    throw new Refusal('not-supported', `The snapshot ${id} is ${row.status}, so it cannot be restored.`);
  return { ...(await earlierGoal(runtime, stack, row.operation)), snapshotId: row.id };
}
