// Operations are both a root stack's history and the way that a new goal reaches its owner.
import type { OperationRow, Status } from '../tables.js';
import { type Connection, openJson, sealJson } from './connection.js';
import { stackEvent } from './events.js';
import { MAX_FAILURES } from './leases.js';
import { packTags, type StackSummary } from './stacks.js';

/** The action of an operation that resizes a group. It changes neither the stack's own row nor its revision. */
export const SCALE = 'SCALE';

export type OperationSummary = Omit<OperationRow, 'parameters' | 'request'> & Pick<StackSummary, 'parameters'>;

export interface Operation extends OperationSummary {
  /** The credential and the options. Only the engine knows its form. */
  readonly request: object;
}

export type NewOperation = Pick<
  Operation,
  'action' | 'goalId' | 'description' | 'parameters' | 'userName' | 'request'
> & {
  /** Scaling that is in progress goes on first, instead of being superseded. */
  readonly waitsForScaling?: boolean;
};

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

  private row(number: number): Promise<OperationRow | undefined> {
    const rows = this.connection.db.selectFrom('operations').selectAll();
    return rows.where((each) => each.and({ rootId: this.rootId, number })).executeTakeFirst();
  }

  async get(number: number): Promise<Operation | undefined> {
    const row = await this.row(number);
    return row && { ...summaryOf(row), request: openJson(this.connection, row.request) };
  }

  /** It decrypts nothing. */
  async summary(number: number): Promise<OperationSummary | undefined> {
    const row = await this.row(number);
    return row && summaryOf(row);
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

/** Adds the operation's row and its first event, and gives what the stack's row may show of it. */
async function insertOperation(
  connection: Connection,
  rootId: string,
  number: number,
  { action, goalId, description, parameters, userName, request }: NewOperation,
  reason: string,
): Promise<Pick<OperationRow, 'action' | 'status' | 'reason' | 'goalId' | 'description' | 'parameters'>> {
  const { db } = connection;
  const time = connection.now();
  const state = { action, status: 'IN_PROGRESS', reason } as const;
  const shown = { ...state, goalId, description, parameters: JSON.stringify(parameters) };
  const asked = { userName, request: sealJson(connection, request) };
  await db
    .insertInto('operations')
    .values({ rootId, number, ...shown, ...asked, requestedAt: time, finishedAt: null })
    .execute();
  await db
    .insertInto('events')
    .values(stackEvent({ ...state, id: rootId, rootId }, time))
    .execute();
  return shown;
}

/** A user's request earns even a stack that was given up another try. */
async function giveAnotherTry({ db }: Connection, rootId: string): Promise<void> {
  const failures = MAX_FAILURES - 2;
  await db.updateTable('roots').set({ failures }).where('id', '=', rootId).where('failures', '>', failures).execute();
}

export async function startOperation(
  connection: Connection,
  rootId: string,
  operation: NewOperation,
  settings: StackSettings,
): Promise<number> {
  const { db } = connection;
  const { action, waitsForScaling } = operation;
  const { operation: number, scaling } = await db
    .updateTable('roots')
    .set((root) => ({ operation: root('operation', '+', 1), revision: root('revision', '+', 1) }))
    .where('id', '=', rootId)
    .returning(['operation', 'scaling'])
    .executeTakeFirstOrThrow();
  await giveAnotherTry(connection, rootId);
  const superseded = { status: 'FAILED', reason: `Superseded by ${action}` } as const;
  const ended = { ...superseded, finishedAt: connection.now() };
  if (scaling !== number - 1) await updateOperation(connection, rootId, number - 1, ended);
  if (scaling !== null && !waitsForScaling) {
    await updateOperation(connection, rootId, scaling, ended);
    await db.updateTable('roots').set({ scaling: null }).where('id', '=', rootId).execute();
  }
  await db
    .updateTable('snapshots')
    .set(superseded)
    .where((each) => each.and({ rootId, status: 'IN_PROGRESS' }))
    .execute();

  const reason = `Stack ${action} ${scaling !== null && waitsForScaling ? 'waits for scaling to end' : 'started'}`;
  const shown = await insertOperation(connection, rootId, number, operation, reason);
  await db
    .updateTable('stacks')
    .set({ ...settingColumns(settings), ...shown })
    .where('id', '=', rootId)
    .execute();
  return number;
}

export async function startScaling(
  connection: Connection,
  rootId: string,
  operation: Omit<NewOperation, 'action'>,
): Promise<void> {
  const { operation: number } = await connection.db
    .updateTable('roots')
    .set((root) => ({ operation: root('operation', '+', 1), scaling: root('operation', '+', 1) }))
    .where('id', '=', rootId)
    .returning('operation')
    .executeTakeFirstOrThrow();
  await insertOperation(connection, rootId, number, { ...operation, action: SCALE }, `Stack ${SCALE} started`);
}

export async function resumeOperation(
  connection: Connection,
  { rootId, number, status }: OperationSummary,
  request: object,
  settings: StackSettings,
): Promise<void> {
  const renewed = { request: sealJson(connection, request), requestedAt: connection.now() };
  await updateOperation(connection, rootId, number, renewed);
  await giveAnotherTry(connection, rootId);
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
  if (action === SCALE) {
    const roots = db.updateTable('roots').set({ scaling: null }).where('id', '=', rootId);
    const { operation: newest } = await roots.returning('operation').executeTakeFirstOrThrow();
    // An operation that has waited gets its whole time from now.
    await updateOperation(connection, rootId, newest, { requestedAt: time });
  } else {
    const stacks = db.updateTable('stacks').set({ status, reason, deletedAt: deleted ? time : null });
    await stacks.where('id', '=', rootId).execute();
  }
  if (settled) await db.updateTable('roots').set({ settled: number }).where('id', '=', rootId).execute();
  await db
    .insertInto('events')
    .values(stackEvent({ id: rootId, rootId, action, status, reason }, time))
    .execute();
}
