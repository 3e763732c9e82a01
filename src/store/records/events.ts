import { sql } from 'kysely';
import type { EventRow, WithTexts } from '../tables.js';
import { type Connection, openId, storedId } from './connection.js';
import { TextReader, type TextWriter } from './long-texts.js';

export const STACK_TYPE = 'OS::Heat::Stack';

/** An event of a stack itself, with its present state. */
export function stackEvent(
  { id, rootId, action, status, reason }: Pick<EventRow, 'rootId' | 'action' | 'status' | 'reason'> & { id: string },
  time: number,
): EventRow {
  return {
    rootId,
    stackId: id,
    resourceName: null,
    resourceType: STACK_TYPE,
    kind: status === 'FAILED' ? null : 'routine',
    physicalId: id,
    action,
    status,
    reason,
    properties: null,
    time,
  };
}

export interface NewEvent extends EventRow {
  readonly hasSecretId?: boolean;
}

export function eventToRow(connection: Connection, event: NewEvent, writer: TextWriter): EventRow & WithTexts {
  const { kind, rootId, stackId, resourceName, resourceType, action, status, reason, time } = event;
  const physicalId = storedId(connection, event.physicalId, event.hasSecretId);
  const [properties, texts] = writer.shorten(event.properties);
  return {
    kind,
    rootId,
    stackId,
    resourceName,
    resourceType,
    physicalId,
    action,
    status,
    reason,
    properties,
    time,
    texts,
  };
}

/** Without its properties, which can be large, and which no list shows. */
export interface StoredEvent extends Omit<EventRow, 'properties'> {
  readonly sequence: number;
  readonly stackName: string;
}

export interface EventFilter {
  /** Absent for the whole tree. */
  readonly stackIds?: readonly string[];
  /** Only stacks at most this deep in the tree. */
  readonly maxDepth?: number;
  /** Each column must have one of these values. */
  readonly oneOf?: Partial<Record<'resourceType' | 'physicalId' | 'action' | 'status', readonly string[]>>;
  /** A stack's own events go by the stack's name. */
  readonly names?: readonly string[];
  readonly sequence?: number;
  readonly exceptAction?: string;
  /** Sorts by the resource's type, and by time only within a type. */
  readonly byType?: boolean;
  readonly ascending?: boolean;
  /** The sequence number of the last event of the page before. */
  readonly after?: number;
  readonly limit?: number;
}

const LISTED = [
  'sequence',
  'kind',
  'events.rootId',
  'stackId',
  'resourceName',
  'resourceType',
  'physicalId',
  'events.action',
  'events.status',
  'events.reason',
  'time',
] as const;

export async function listEvents(connection: Connection, rootId: string, filter: EventFilter): Promise<StoredEvent[]> {
  const { db } = connection;
  const { stackIds, names, after, ascending } = filter;
  let query = db
    .selectFrom('events')
    .innerJoin('stacks', 'stacks.id', 'events.stackId')
    .select(LISTED)
    .select('stacks.name as stackName')
    .where('events.rootId', '=', rootId);
  const keys = filter.byType ? (['resourceType', 'sequence'] as const) : (['sequence'] as const);
  for (const key of keys) query = query.orderBy(key, ascending ? 'asc' : 'desc');
  if (stackIds) query = query.where('stackId', 'in', stackIds);
  if (filter.maxDepth !== undefined) query = query.where('stacks.depth', '<=', filter.maxDepth);
  for (const [column, values] of Object.entries(filter.oneOf ?? {})) {
    if (values?.length) query = query.where(`events.${column as 'action'}`, 'in', values);
  }
  if (names?.length) query = query.where((row) => row(row.fn.coalesce('resourceName', 'stacks.name'), 'in', names));
  if (filter.exceptAction) query = query.where('events.action', '!=', filter.exceptAction);
  if (filter.sequence !== undefined) query = query.where('sequence', '=', filter.sequence);
  if (after !== undefined && filter.byType) {
    const last = db.selectFrom('events').select(keys).where('sequence', '=', after);
    query = query.where(sql`(${sql.ref('resourceType')}, ${sql.ref('sequence')})`, ascending ? '>' : '<', sql`${last}`);
  } else if (after !== undefined) query = query.where('sequence', ascending ? '>' : '<', after);
  const events = await (filter.limit === undefined ? query : query.limit(filter.limit)).execute();
  for (const event of events) event.physicalId = openId(connection, event.physicalId);
  return events;
}

/** As JSON, the properties that the event's resource had then. */
export async function eventProperties(connection: Connection, rootId: string, sequence: number): Promise<string> {
  const row = await connection.db
    .selectFrom('events')
    .select(['properties', 'rootId', 'texts'])
    .where((event) => event.and({ rootId, sequence }))
    .executeTakeFirst();
  return row?.properties ? new TextReader(connection).restore(row.properties, row) : '{}';
}
