// What a stack's owner writes in one transaction.
import type { SoftwareConfig } from '../../plugin/index.js';
import { deleteRows, inChunks, writeRows } from '../bulk.js';
import { type Connection, sealJson } from './connection.js';
import { eventToRow, type NewEvent } from './events.js';
import { TextWriter } from './long-texts.js';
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
  readonly events?: readonly NewEvent[];
  /** By instance, the creates that were never clearly answered. `undefined` deletes one. */
  readonly doubts?: ReadonlyMap<string, object | undefined>;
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
  texts: TextWriter,
): Promise<void> {
  const { db } = connection;
  const stack = db.selectFrom('stacks').select('projectId').where('id', '=', rootId);
  const { projectId } = await stack.executeTakeFirstOrThrow();
  const made = [...configs.values()].flatMap((config) =>
    config ? { ...configToRow(connection, projectId, config, texts), rootId } : [],
  );
  await writeRows(db, 'softwareConfigs', made, ['id']);
  const deleted = [...configs.keys()].filter((id) => !configs.get(id));
  await deleteRows(db, 'softwareConfigs', { projectId }, deleted);
}

export async function writeBatch(connection: Connection, rootId: string, batch: Batch): Promise<void> {
  const { db } = connection;
  const texts = new TextWriter(connection, rootId);
  const stacks = batch.stacks?.map((stack) => stackToRow(connection, stack, texts));
  const resources = batch.resources?.map((resource) => resourceToRow(connection, resource, texts));
  await writeRows(db, 'stacks', stacks ?? [], ['id']);
  await writeRows(db, 'resources', resources ?? [], ['rootId', 'stackId', 'id']);
  for (const [stackId, removed] of batch.removed ?? []) await deleteRows(db, 'resources', { rootId, stackId }, removed);
  await writeRows(db, 'events', batch.events?.map((event) => eventToRow(connection, event, texts)) ?? []);
  for (const [id, doubt] of batch.doubts ?? []) {
    if (doubt) await writeRows(db, 'doubts', [{ rootId, id, body: sealJson(connection, doubt) }], ['rootId', 'id']);
    else await db.deleteFrom('doubts').where('rootId', '=', rootId).where('id', '=', id).execute();
  }
  await writeRows(db, 'outbox', batch.notices?.map((notice) => noticeToRow(connection, rootId, notice)) ?? []);
  if (batch.softwareConfigs?.size) await writeConfigs(connection, rootId, batch.softwareConfigs, texts);
  await texts.save();
  for (const handled of inChunks(batch.handled ?? []))
    await db.deleteFrom('inbox').where('sequence', 'in', handled).execute();
}
