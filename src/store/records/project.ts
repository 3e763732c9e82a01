// The rows of one project, and the few look-ups that an administrator makes across projects.

import { sql } from 'kysely';
import { inChunks } from '../bulk.js';
import { isSealed, SEALED } from '../cipher.js';
import { type Connection, openId } from './connection.js';
import { DeploymentRecords } from './deployments.js';
import { type ResourceRecord, Resources } from './resources.js';
import type { Protection } from './roots.js';
import { type ConfigPage, ConfigRecords, type ConfigSummary, listConfigs } from './software-configs.js';
import { StackDirectory } from './stacks.js';

/** A template can give a physical id of any length, and PostgreSQL's indexes take only short values. */
const INDEXED_CHARACTERS = 100;
/** The expression of the index `physicalIds`. A query that spells it otherwise does not use that index. */
const START_OF_ID = sql<string>`substr("physicalId", 1, ${sql.lit(INDEXED_CHARACTERS)})`;

/** A resource that stands for an object in the cloud, with the name of its root stack. */
export type RecordOfObject = ResourceRecord & { readonly physicalId: string; readonly stackName: string };

/** No query of this class, or of its members, reaches another project's rows. */
export class ProjectRecords {
  readonly stacks: StackDirectory;
  readonly softwareConfigs: ConfigRecords;
  readonly deployments: DeploymentRecords;

  constructor(
    private readonly connection: Connection,
    readonly id: string,
  ) {
    this.stacks = new StackDirectory(connection, { projectId: id });
    this.softwareConfigs = new ConfigRecords(connection, id);
    this.deployments = new DeploymentRecords(connection, id);
  }

  /** The root stacks that have an unfinished operation. */
  async busyRoots(): Promise<string[]> {
    const { db } = this.connection;
    const rows = await db
      .selectFrom('stacks')
      .select(['id', 'projectId'])
      .where('id', 'in', db.selectFrom('operations').select('rootId').where('status', '=', 'IN_PROGRESS'))
      .execute();
    // With the project in the query, the database would walk every stack that the project has ever had.
    return rows.filter(({ projectId }) => projectId === this.id).map(({ id }) => id);
  }

  /** The live root stacks that have protected resources, with the paths of those. */
  async protectedPaths(): Promise<{ rootId: string; paths: readonly string[] }[]> {
    const rows = await this.connection.db
      .selectFrom('stacks')
      .innerJoin('roots', 'roots.id', 'stacks.id')
      .select(['rootId', 'protection'])
      .where((row) => row.and({ projectId: this.id, depth: 0 }))
      .where('deletedAt', 'is', null)
      .where('protection', '!=', '{}')
      .execute();
    return rows
      .map(({ rootId, protection }) => ({ rootId, paths: (JSON.parse(protection) as Protection).resources ?? [] }))
      .filter(({ paths }) => paths.length > 0);
  }

  /** The physical ids of one type's resources, in all the project's stacks. */
  async physicalIdsOf(resolvedType: string): Promise<Set<string>> {
    const { db } = this.connection;
    const roots = db.selectFrom('stacks').select('id').where('projectId', '=', this.id).where('depth', '=', 0);
    const rows = await db
      .selectFrom('resources')
      .select('physicalId')
      .where('rootId', 'in', roots)
      .where('resolvedType', '=', resolvedType)
      .execute();
    return new Set(rows.flatMap(({ physicalId }) => openId(this.connection, physicalId) ?? []));
  }

  /** The resources, in all the project's stacks, that have one of these physical ids. */
  async recordsOf(physicalIds: ReadonlySet<string>): Promise<RecordOfObject[]> {
    const rows = this.connection.db
      .selectFrom('stacks')
      .innerJoin('resources', 'resources.rootId', 'stacks.id')
      .select(['resources.rootId', 'resources.stackId', 'resources.id', 'physicalId', 'stacks.name as stackName'])
      .where('projectId', '=', this.id)
      .where('depth', '=', 0)
      .where('physicalId', 'is not', null);
    // A sealed id has to be opened to be compared.
    const keys = await rows.where(START_OF_ID, '>', SEALED.after).where(START_OF_ID, '<', SEALED.before).execute();
    const starts = new Set(Array.from(physicalIds, (id) => [...id].slice(0, INDEXED_CHARACTERS).join('')));
    for (const some of inChunks([...starts].filter((start) => !isSealed(start))))
      keys.push(...(await rows.where(START_OF_ID, 'in', some).execute()));
    const records: RecordOfObject[] = [];
    // States are large, so only those that match are read.
    for (const { rootId, stackId, id, physicalId: stored, stackName } of keys) {
      const physicalId = openId(this.connection, stored);
      if (physicalId === null || !physicalIds.has(physicalId)) continue;
      const [record] = await new Resources(this.connection, rootId).find(stackId, { id });
      if (record) records.push({ ...record, physicalId, stackName });
    }
    return records;
  }
}

/** For an administrator, the user of a state folder, and a guest whose key has been checked. */
export class AllProjects {
  readonly stacks: StackDirectory;

  constructor(private readonly connection: Connection) {
    this.stacks = new StackDirectory(connection, 'all projects');
  }

  softwareConfigs(page?: ConfigPage): Promise<ConfigSummary[]> {
    return listConfigs(this.connection, {}, page);
  }

  /** The id of the project that has this software config or deployment. */
  async projectOf(table: 'softwareConfigs' | 'deployments', id: string): Promise<string | undefined> {
    const row = await this.connection.db.selectFrom(table).select('projectId').where('id', '=', id).executeTakeFirst();
    return row?.projectId;
  }
}
