// Operations are both a root stack's history and the way that a new goal reaches its owner.
import type { Database, EventRow, OperationRow, RootRow, StackRow, Status } from './tables.js';

export const STACK_TYPE = 'OS::Heat::Stack';

export function stackEvent(stack: Pick<StackRow, 'id' | 'rootId' | 'action' | 'status' | 'reason'>): EventRow {
  return {
    rootId: stack.rootId,
    stackId: stack.id,
    resourceName: null,
    resourceType: STACK_TYPE,
    physicalId: stack.id,
    action: stack.action,
    status: stack.status,
    reason: stack.reason,
    properties: null,
    time: Date.now(),
  };
}

export type NewOperation = Pick<
  OperationRow,
  'action' | 'goalId' | 'description' | 'parameters' | 'userName' | 'request'
>;
export type StackSettings = Partial<Pick<StackRow, 'tags' | 'timeoutMinutes' | 'rollback' | 'updatedAt'>>;

/** Call it inside a transaction. The stack shows the operation at once, and one that is running is superseded. */
export async function startOperation(
  db: Database,
  root: Pick<RootRow, 'id' | 'operation'>,
  operation: NewOperation,
  settings: StackSettings = {},
): Promise<number> {
  const { action, goalId, description, parameters } = operation;
  const number = root.operation + 1;
  const state = { action, status: 'IN_PROGRESS', reason: `Stack ${action} started` } as const;
  await db
    .updateTable('operations')
    .set({ status: 'FAILED', reason: `Superseded by ${action}`, finishedAt: Date.now() })
    .where('rootId', '=', root.id)
    .where('number', '=', root.operation)
    .where('status', '=', 'IN_PROGRESS')
    .execute();
  await db
    .insertInto('operations')
    .values({ ...operation, ...state, rootId: root.id, number, requestedAt: Date.now(), finishedAt: null })
    .execute();
  await db.updateTable('roots').set({ operation: number }).where('id', '=', root.id).execute();
  await db
    .updateTable('stacks')
    .set({ ...settings, ...state, goalId, description, parameters })
    .where('id', '=', root.id)
    .execute();
  await db
    .insertInto('events')
    .values(stackEvent({ ...state, id: root.id, rootId: root.id }))
    .execute();
  return number;
}

export interface Outcome {
  readonly status: Status;
  readonly reason: string;
  /** The resources now match the operation's goal. */
  readonly settled?: boolean;
  readonly deleted?: boolean;
}

/** Call it inside a transaction, and only for the newest operation. */
export async function finishOperation(db: Database, operation: OperationRow, outcome: Outcome): Promise<void> {
  const { rootId, number, action } = operation;
  const { status, reason } = outcome;
  await db
    .updateTable('operations')
    .set({ status, reason, finishedAt: Date.now() })
    .where('rootId', '=', rootId)
    .where('number', '=', number)
    .execute();
  await db
    .updateTable('stacks')
    .set({ status, reason, deletedAt: outcome.deleted ? Date.now() : null })
    .where('id', '=', rootId)
    .execute();
  if (outcome.settled) await db.updateTable('roots').set({ settled: number }).where('id', '=', rootId).execute();
  await db
    .insertInto('events')
    .values(stackEvent({ id: rootId, rootId, action, status, reason }))
    .execute();
}

export function getOperation(db: Database, rootId: string, number: number): Promise<OperationRow | undefined> {
  return db
    .selectFrom('operations')
    .selectAll()
    .where('rootId', '=', rootId)
    .where('number', '=', number)
    .executeTakeFirst();
}

/** The root stacks of a project that have an unfinished operation. */
export async function busyRoots(db: Database, projectId: string): Promise<string[]> {
  const rows = await db
    .selectFrom('stacks')
    .select(['id', 'projectId'])
    .where('id', 'in', db.selectFrom('operations').select('rootId').where('status', '=', 'IN_PROGRESS'))
    .execute();
  // Asked of the database, this would walk every stack that the project has ever had.
  return rows.filter((row) => row.projectId === projectId).map(({ id }) => id);
}

export function listOperations(db: Database, rootId: string): Promise<OperationRow[]> {
  return db.selectFrom('operations').selectAll().where('rootId', '=', rootId).orderBy('number').execute();
}
