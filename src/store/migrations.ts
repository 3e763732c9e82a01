import { type CreateTableBuilder, sql } from 'kysely';
import type { Backend } from './backend.js';
import type { Database } from './tables.js';

/** A column's type; `?` lets it be null. */
type Column = 'text' | 'text?' | 'bigint' | 'bigint?' | 'number?' | 'serial';

function tableMaker(
  db: Database,
  kind: Backend['kind'],
): (name: string, key: string[], columns: Record<string, Column>) => Promise<void> {
  const isPostgres = kind === 'postgres';
  // So that both order text by code point.
  const text = isPostgres ? sql`text collate "C"` : 'text';
  return async (name, key, columns) => {
    let table: CreateTableBuilder<string, string> = db.schema.createTable(name);
    for (const [column, type] of Object.entries(columns)) {
      if (type === 'number?') table = table.addColumn(column, isPostgres ? 'double precision' : 'bigint');
      else if (type !== 'serial')
        table = table.addColumn(column, type.startsWith('text') ? text : 'bigint', (c) =>
          type.endsWith('?') ? c : c.notNull(),
        );
      else if (isPostgres) table = table.addColumn(column, 'bigserial', (c) => c.primaryKey());
      else table = table.addColumn(column, 'integer', (c) => c.primaryKey().autoIncrement());
    }
    await (key.length > 0 ? table.addPrimaryKeyConstraint(`${name}Key`, key) : table).execute();
  };
}

function createIndex(db: Database, table: string, ...columns: string[]): Promise<void> {
  return db.schema
    .createIndex(`${table}_${columns.join('_')}`)
    .on(table)
    .columns(columns)
    .execute();
}

async function firstTables(db: Database, kind: Backend['kind']): Promise<void> {
  const createTable = tableMaker(db, kind);
  const state = { action: 'text', status: 'text', reason: 'text' } as const;
  await createTable('stacks', ['id'], {
    id: 'text',
    rootId: 'text',
    parentId: 'text?',
    parentResource: 'text?',
    depth: 'bigint',
    name: 'text',
    projectId: 'text',
    userId: 'text',
    userName: 'text',
    ...state,
    description: 'text',
    parameters: 'text',
    goalId: 'text',
    nestedGoal: 'text?',
    tags: 'text',
    timeoutMinutes: 'number?',
    rollback: 'bigint',
    createdAt: 'bigint',
    updatedAt: 'bigint?',
    deletedAt: 'bigint?',
  });
  await createIndex(db, 'stacks', 'rootId');
  await createIndex(db, 'stacks', 'projectId', 'depth', 'name');
  await db.schema
    .createIndex('liveStackNames')
    .on('stacks')
    .columns(['projectId', 'name'])
    .unique()
    .where(sql.ref('deletedAt'), 'is', null)
    .where(sql.ref('parentId'), 'is', null)
    .execute();
  await createTable('roots', ['id'], {
    id: 'text',
    operation: 'bigint',
    settled: 'bigint?',
    home: 'text',
    protection: 'text',
    guests: 'text?',
    holder: 'text?',
    leaseExpiresAt: 'bigint',
    fence: 'bigint',
  });
  await createTable('operations', ['rootId', 'number'], {
    rootId: 'text',
    number: 'bigint',
    ...state,
    goalId: 'text',
    description: 'text',
    parameters: 'text',
    userName: 'text',
    request: 'text',
    requestedAt: 'bigint',
    finishedAt: 'bigint?',
  });
  await createIndex(db, 'operations', 'status');
  await createTable('blobs', ['rootId', 'id'], { rootId: 'text', id: 'text', content: 'text' });
  await createTable('resources', ['rootId', 'stackId', 'id'], {
    id: 'text',
    rootId: 'text',
    stackId: 'text',
    name: 'text',
    type: 'text',
    resolvedType: 'text',
    ...state,
    physicalId: 'text?',
    current: 'bigint',
    requires: 'text',
    state: 'text',
    createdAt: 'bigint',
    updatedAt: 'bigint?',
  });
  await createTable('events', [], {
    sequence: 'serial',
    rootId: 'text',
    stackId: 'text',
    resourceName: 'text?',
    resourceType: 'text',
    physicalId: 'text?',
    ...state,
    properties: 'text?',
    time: 'bigint',
  });
  await createIndex(db, 'events', 'rootId', 'sequence');
  await createTable('inbox', [], { sequence: 'serial', rootId: 'text', body: 'text' });
  await createIndex(db, 'inbox', 'rootId', 'sequence');
  await createTable('outbox', [], {
    sequence: 'serial',
    id: 'text',
    rootId: 'text',
    lane: 'text',
    content: 'text',
    attempts: 'bigint',
    createdAt: 'bigint',
    dueAt: 'bigint',
  });
  await createIndex(db, 'outbox', 'lane', 'sequence');
  await createIndex(db, 'outbox', 'id');
  await createTable('snapshots', ['id'], {
    id: 'text',
    rootId: 'text',
    name: 'text?',
    status: 'text',
    reason: 'text',
    operation: 'bigint',
    data: 'text?',
    createdAt: 'bigint',
  });
  await createIndex(db, 'snapshots', 'rootId');
  await createTable('grants', ['id'], {
    id: 'text',
    rootId: 'text',
    userId: 'text',
    roles: 'text',
    credential: 'text',
    heldUntil: 'bigint',
  });
  await createIndex(db, 'grants', 'rootId');
  await createTable('published', ['scope', 'owner', 'name'], {
    scope: 'text',
    owner: 'text',
    name: 'text',
    type: 'text',
    isDefault: 'bigint',
    publisher: 'text',
    content: 'text',
    publishedAt: 'bigint',
  });
  await createTable('softwareConfigs', ['id'], {
    id: 'text',
    projectId: 'text',
    name: 'text?',
    group: 'text',
    body: 'text',
    createdAt: 'bigint',
  });
  await createIndex(db, 'softwareConfigs', 'projectId', 'createdAt');
  await createTable('deployments', ['id'], {
    id: 'text',
    projectId: 'text',
    serverId: 'text',
    configId: 'text',
    body: 'text',
    createdAt: 'bigint',
    updatedAt: 'bigint?',
  });
  await createIndex(db, 'deployments', 'projectId', 'serverId');
  await createTable('mailboxes', ['projectId', 'serverId'], { projectId: 'text', serverId: 'text', body: 'text' });
}

/** So that looking for unattended stacks costs nothing for those at rest. */
async function heldRoots(db: Database): Promise<void> {
  await db.schema.createIndex('heldRoots').on('roots').column('id').where(sql.ref('holder'), 'is not', null).execute();
}

/** A plan names the revision that it was made against, and clients tell events apart by their kind. */
async function revisions(db: Database): Promise<void> {
  await db.schema.alterTable('events').addColumn('kind', 'text').execute();
  await db.schema
    .alterTable('roots')
    .addColumn('revision', 'bigint', (c) => c.notNull().defaultTo(0))
    .execute();
}

/** What keeps a stack's trouble, its scaling, its repeated signals and its long texts within bounds. */
async function safeguards(db: Database, kind: Backend['kind']): Promise<void> {
  for (const counter of ['failures', 'retakeAt'])
    await db.schema
      .alterTable('roots')
      .addColumn(counter, 'bigint', (c) => c.notNull().defaultTo(0))
      .execute();
  for (const column of ['scaling', 'dueAt']) await db.schema.alterTable('roots').addColumn(column, 'bigint').execute();
  await db.schema.createIndex('dueRoots').on('roots').column('dueAt').where(sql.ref('dueAt'), 'is not', null).execute();
  for (const table of ['stacks', 'resources', 'events', 'softwareConfigs'])
    await db.schema.alterTable(table).addColumn('texts', 'text').execute();
  await db.schema.alterTable('softwareConfigs').addColumn('rootId', 'text').execute();
  await createIndex(db, 'softwareConfigs', 'rootId');
  await db.schema
    .createIndex('physicalIds')
    .on('resources')
    .column('rootId')
    .expression(sql`substr("physicalId", 1, 100)`)
    .where('physicalId' as 'rootId', 'is not', null)
    .execute();

  const createTable = tableMaker(db, kind);
  await createTable('doubts', ['rootId', 'id'], { rootId: 'text', id: 'text', body: 'text' });
  await createTable('signalKeys', ['rootId', 'id'], { rootId: 'text', id: 'text', time: 'bigint' });
  await createIndex(db, 'signalKeys', 'rootId', 'time');
}

/** Append only: the format's version is the number of these that have run. */
export const MIGRATIONS: readonly ((db: Database, kind: Backend['kind']) => Promise<void>)[] = [
  firstTables,
  heldRoots,
  (db, kind) => revisions(db).then(() => safeguards(db, kind)),
];
