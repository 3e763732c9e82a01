// Operations are both a root stack's history and the way that a new goal reaches its owner.
import type { OperationRow, Status } from '../tables.js';
import { type Connection, openJson, sealJson } from './connection.js';
import { stackEvent } from './events.js';
import { packTags, type StackSummary } from './stacks.js';

export type OperationSummary = Omit<OperationRow, 'parameters' | 'request'> & Pick<StackSummary, 'parameters'>;

export interface Operation extends OperationSummary {
  /** The credential and the options. Only the engine knows its form. */
  readonly request: object;
}

export type NewOperation = Pick<Operation, 'action' | 'goalId' | 'description' | 'parameters' | 'userName' | 'request'>;

/** Those that are absent stay as they are. */
export type StackSettings = Partial<Pick<StackSummary, 'tags' | 'timeoutMinutes' | 'rollback' | 'updatedAt'>>;

export interface Outcome {
  readonly status: Status;
  readonly reason: string;
  /** The resources now match the operation's goal. */
  readonly settled?: boolean;
  readonly deleted?: boolean;
}

const summaryOf = ({ request: _, ...row }: OperationRow): OperationSummary => ({
  ...row,
  parameters: JSON.parse(row.parameters),
});

export class Operations {
  constructor(
    private readonly connection: Connection,
    private readonly rootId: string,
  ) {}

  async get(number: number): Promise<Operation | undefined> {
    const { connection, rootId } = this;
    const row = await connection.db
      .selectFrom('operations')
      .selectAll()
      .where((each) => each.and({ rootId, number }))
      .executeTakeFirst();
    return row && { ...summaryOf(row), request: openJson(connection, row.request) };
  }

  /** Oldest first. */
  async list(): Promise<OperationSummary[]> {
    const rows = this.connection.db.selectFrom('operations').selectAll().where('rootId', '=', this.rootId);
    return (await rows.orderBy('number').execute()).map(summaryOf);
  }
}

async function updateOperation(
  { db }: Connection,
  rootId: string,
  number: number,
  change: Partial<OperationRow>,
): Promise<void> {
  await db
    .updateTable('operations')
    .set(change)
    .where((each) => each.and({ rootId, number, status: 'IN_PROGRESS' }))
    .execute();
}

const settingColumns = ({ tags, rollback, ...rest }: StackSettings): object => ({
  ...rest,
  tags: tags && packTags(tags),
  rollback: rollback === undefined ? undefined : Number(rollback),
});

export async function startOperation(
  connection: Connection,
  rootId: string,
  operation: NewOperation,
  settings: StackSettings,
): Promise<number> {
  const { db } = connection;
  const { action, goalId, description } = operation;
  const time = connection.now();
  const { operation: number } = await db
    .updateTable('roots')
    .set((root) => ({ operation: root('operation', '+', 1), revision: root('revision', '+', 1) }))
    .where('id', '=', rootId)
    .returning('operation')
    .executeTakeFirstOrThrow();
  const superseded = { status: 'FAILED', reason: `Superseded by ${action}` } as const;
  await updateOperation(connection, rootId, number - 1, { ...superseded, finishedAt: time });
  await db
    .updateTable('snapshots')
    .set(superseded)
    .where((each) => each.and({ rootId, status: 'IN_PROGRESS' }))
    .execute();

  const state = { action, status: 'IN_PROGRESS', reason: `Stack ${action} started` } as const;
  const shown = { goalId, description, parameters: JSON.stringify(operation.parameters) };
  const asked = { userName: operation.userName, request: sealJson(connection, operation.request) };
  await db
    .insertInto('operations')
    .values({ rootId, number, ...state, ...shown, ...asked, requestedAt: time, finishedAt: null })
    .execute();
  await db
    .updateTable('stacks')
    .set({ ...settingColumns(settings), ...state, ...shown })
    .where('id', '=', rootId)
    .execute();
  await db
    .insertInto('events')
    .values(stackEvent({ ...state, id: rootId, rootId }, time))
    .execute();
  return number;
}

export async function resumeOperation(
  connection: Connection,
  { rootId, number, status }: OperationSummary,
  request: object,
  settings: StackSettings,
): Promise<void> {
  const renewed = { request: sealJson(connection, request), requestedAt: connection.now() };
  await updateOperation(connection, rootId, number, renewed);
  await connection.db
    .updateTable('stacks')
    .set({ ...settingColumns(settings), status })
    .where('id', '=', rootId)
    .execute();
}

export async function finishOperation(
  connection: Connection,
  { rootId, number, action }: Pick<Operation, 'rootId' | 'number' | 'action'>,
  { status, reason, settled, deleted }: Outcome,
): Promise<void> {
  const { db } = connection;
  const time = connection.now();
  await updateOperation(connection, rootId, number, { status, reason, finishedAt: time });
  await db
    .updateTable('stacks')
    .set({ status, reason, deletedAt: deleted ? time : null })
    .where('id', '=', rootId)
    .execute();
  if (settled) await db.updateTable('roots').set({ settled: number }).where('id', '=', rootId).execute();
  await db
    .insertInto('events')
    .values(stackEvent({ id: rootId, rootId, action, status, reason }, time))
    .execute();
}
