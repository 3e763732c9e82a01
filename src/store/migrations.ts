import { type CreateTableBuilder, sql } from 'kysely';
import type { Cipher } from './cipher.js';
import type { Database } from './tables.js';

/** A column's type; `?` lets it be null. */
type Column = 'text' | 'text?' | 'bigint' | 'bigint?' | 'serial';

async function createTable(db: Database, name: string, key: string[], columns: Record<string, Column>): Promise<void> {
  let table: CreateTableBuilder<string, string> = db.schema.createTable(name);
  for (const [column, type] of Object.entries(columns)) {
    if (type === 'serial') table = table.addColumn(column, 'integer', (c) => c.primaryKey().autoIncrement());
    else if (type === 'text' || type === 'bigint') table = table.addColumn(column, type, (c) => c.notNull());
    else table = table.addColumn(column, type === 'text?' ? 'text' : 'bigint');
  }
  await (key.length > 0 ? table.addPrimaryKeyConstraint(`${name}Key`, key) : table).execute();
}

function createIndex(db: Database, table: string, ...columns: string[]): Promise<void> {
  return db.schema
    .createIndex(`${table}_${columns.join('_')}`)
    .on(table)
    .columns(columns)
    .execute();
}

async function firstTables(db: Database): Promise<void> {
  const state = { action: 'text', status: 'text', reason: 'text' } as const;
  await createTable(db, 'stacks', ['id'], {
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
    timeoutMinutes: 'bigint?',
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
  await createTable(db, 'roots', ['id'], {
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
  await createTable(db, 'operations', ['rootId', 'number'], {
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
  await createTable(db, 'blobs', ['rootId', 'id'], { rootId: 'text', id: 'text', content: 'text' });
  await createTable(db, 'resources', ['rootId', 'stackId', 'id'], {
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
  await createTable(db, 'events', [], {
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
  await createTable(db, 'inbox', [], { sequence: 'serial', rootId: 'text', body: 'text' });
  await createIndex(db, 'inbox', 'rootId', 'sequence');
  await createTable(db, 'outbox', [], {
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
  await createTable(db, 'snapshots', ['id'], {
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
  await createTable(db, 'grants', ['id'], {
    id: 'text',
    rootId: 'text',
    userId: 'text',
    roles: 'text',
    credential: 'text',
    heldUntil: 'bigint',
  });
  await createIndex(db, 'grants', 'rootId');
  await createTable(db, 'published', ['scope', 'owner', 'name'], {
    scope: 'text',
    owner: 'text',
    name: 'text',
    type: 'text',
    isDefault: 'bigint',
    publisher: 'text',
    content: 'text',
    publishedAt: 'bigint',
  });
  await createTable(db, 'softwareConfigs', ['id'], {
    id: 'text',
    projectId: 'text',
    name: 'text?',
    group: 'text',
    body: 'text',
    createdAt: 'bigint',
  });
  await createIndex(db, 'softwareConfigs', 'projectId', 'createdAt');
  await createTable(db, 'deployments', ['id'], {
    id: 'text',
    projectId: 'text',
    serverId: 'text',
    configId: 'text',
    body: 'text',
    createdAt: 'bigint',
    updatedAt: 'bigint?',
  });
  await createIndex(db, 'deployments', 'projectId', 'serverId');
  await createTable(db, 'mailboxes', ['projectId', 'serverId'], { projectId: 'text', serverId: 'text', body: 'text' });
}

/** Append only: the format's version is the number of these that have run. */
const MIGRATIONS = [firstTables];

const KEY_PROOF = 'convect';

export class UnusableStore extends Error {}

/** Brings the database up to date. It runs in one write transaction, so a refused database is left untouched. */
export async function migrate(db: Database, cipher: Cipher): Promise<void> {
  await db.schema
    .createTable('settings')
    .ifNotExists()
    .addColumn('name', 'text', (c) => c.primaryKey())
    .addColumn('value', 'text', (c) => c.notNull())
    .execute();
  const settings = new Map((await db.selectFrom('settings').selectAll().execute()).map((s) => [s.name, s.value]));
  const version = Number(settings.get('version') ?? 0);
  if (version > MIGRATIONS.length) {
    throw new UnusableStore(
      `The database has format ${version}, and this release of Convect reads up to ${MIGRATIONS.length}. Upgrade Convect.`,
    );
  }
  const proof = settings.get('keyProof') ?? cipher.seal(KEY_PROOF);
  if (!cipher.canOpen(proof)) {
    throw new UnusableStore('The encryption key is not the one that this database was written with.');
  }
  if (version === MIGRATIONS.length) return;

  for (const migration of MIGRATIONS.slice(version)) await migration(db);
  await db
    .insertInto('settings')
    .values([
      { name: 'version', value: String(MIGRATIONS.length) },
      { name: 'keyProof', value: proof },
    ])
    .onConflict((conflict) => conflict.column('name').doUpdateSet((row) => ({ value: row.ref('excluded.value') })))
    .execute();
}
