// What a stack's owner writes in one transaction.
import type { SoftwareConfig } from '../../plugin/index.js';
import { inChunks, writeRows } from '../bulk.js';
import type { EventRow } from '../tables.js';
import type { Connection } from './connection.js';
import { type Notice, noticeToRow } from './outbox.js';
import { type ResourceRecord, resourceToRow } from './resources.js';
import { configToRow } from './software-configs.js';
import { type StackRecord, stackToRow } from './stacks.js';

export interface Batch {
  /** Nested stacks only: the root's row belongs to its operations. */
  readonly stacks?: readonly StackRecord[];
  readonly resources?: readonly ResourceRecord[];
  /** By stack, the instances that are gone. */
  readonly removed?: ReadonlyMap<string, readonly string[]>;
  readonly events?: readonly EventRow[];
  readonly notices?: readonly Notice[];
  /** By id. `undefined` deletes one. */
  readonly softwareConfigs?: ReadonlyMap<string, SoftwareConfig | undefined>;
  /** The messages whose effects are in this batch. */
  readonly handled?: readonly number[];
}

async function writeConfigs(
  connection: Connection,
  rootId: string,
  configs: NonNullable<Batch['softwareConfigs']>,
): Promise<void> {
  const { db } = connection;
  const stack = db.selectFrom('stacks').select('projectId').where('id', '=', rootId);
  const { projectId } = await stack.executeTakeFirstOrThrow();
  const made = [...configs.values()].flatMap((config) => (config ? configToRow(connection, projectId, config) : []));
  await writeRows(db, 'softwareConfigs', made, ['id']);
  const ofProject = db.deleteFrom('softwareConfigs').where('projectId', '=', projectId);
  for (const ids of inChunks([...configs.keys()].filter((id) => !configs.get(id))))
    await ofProject.where('id', 'in', ids).execute();
}

export async function writeBatch(connection: Connection, rootId: string, batch: Batch): Promise<void> {
  const { db } = connection;
  const stacks = batch.stacks?.map((stack) => stackToRow(connection, stack));
  const resources = batch.resources?.map((resource) => resourceToRow(connection, resource));
  await writeRows(db, 'stacks', stacks ?? [], ['id']);
  await writeRows(db, 'resources', resources ?? [], ['rootId', 'stackId', 'id']);
  for (const [stackId, removed] of batch.removed ?? []) {
    const ofStack = db.deleteFrom('resources').where('rootId', '=', rootId).where('stackId', '=', stackId);
    for (const ids of inChunks(removed)) await ofStack.where('id', 'in', ids).execute();
  }
  await writeRows(db, 'events', batch.events ?? []);
  await writeRows(db, 'outbox', batch.notices?.map((notice) => noticeToRow(connection, rootId, notice)) ?? []);
  if (batch.softwareConfigs?.size) await writeConfigs(connection, rootId, batch.softwareConfigs);
  for (const handled of inChunks(batch.handled ?? []))
    await db.deleteFrom('inbox').where('sequence', 'in', handled).execute();
}
