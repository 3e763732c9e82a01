// Software configs belong to a project, so that one stack or a user can refer to another's.
import type { SoftwareConfig } from '../../plugin/index.js';
import { ForeignId } from '../errors.js';
import type { SoftwareConfigRow } from '../tables.js';
import { type Connection, openJson, sealJson } from './connection.js';

export type ConfigSummary = Omit<SoftwareConfigRow, 'body'>;

export interface ConfigPage {
  /** The last config of the page before. */
  readonly after?: ConfigSummary;
  readonly limit?: number;
}

export function configToRow(connection: Connection, projectId: string, config: SoftwareConfig): SoftwareConfigRow {
  const { id, name, group, ...body } = config;
  return { id, projectId, name, group, body: sealJson(connection, body), createdAt: connection.now() };
}

export function configFromRow(connection: Connection, { id, name, group, body }: SoftwareConfigRow): SoftwareConfig {
  return { id, name, group, ...openJson<Omit<SoftwareConfig, 'id' | 'name' | 'group'>>(connection, body) };
}

/** Newest first. */
export function listConfigs(
  { db }: Connection,
  scope: { readonly projectId?: string; readonly id?: string },
  { after, limit }: ConfigPage = {},
): Promise<ConfigSummary[]> {
  let rows = db
    .selectFrom('softwareConfigs')
    .select(['id', 'projectId', 'name', 'group', 'createdAt'])
    .where((row) => row.and(scope))
    .orderBy('createdAt', 'desc')
    .orderBy('id', 'desc');
  if (after)
    rows = rows.where((row) => row(row.refTuple('createdAt', 'id'), '<', row.tuple(after.createdAt, after.id)));
  return (limit === undefined ? rows : rows.limit(limit)).execute();
}

export class ConfigRecords {
  constructor(
    private readonly connection: Connection,
    private readonly projectId: string,
  ) {}

  async get(id: string): Promise<SoftwareConfig | undefined> {
    const { connection, projectId } = this;
    const row = await connection.db
      .selectFrom('softwareConfigs')
      .selectAll()
      .where((each) => each.and({ id, projectId }))
      .executeTakeFirst();
    return row && configFromRow(connection, row);
  }

  async summary(id: string): Promise<ConfigSummary | undefined> {
    return (await listConfigs(this.connection, { projectId: this.projectId, id }))[0];
  }

  list(page?: ConfigPage): Promise<ConfigSummary[]> {
    return listConfigs(this.connection, { projectId: this.projectId }, page);
  }

  /** A config never changes, so one that the project already has under this id is left as it is. */
  async add(config: SoftwareConfig): Promise<void> {
    const { connection, projectId } = this;
    await connection.db
      .insertInto('softwareConfigs')
      .values(configToRow(connection, projectId, config))
      .onConflict((conflict) => conflict.column('id').doNothing())
      .execute();
    if (!(await this.summary(config.id))) throw new ForeignId(config.id);
  }

  async delete(id: string): Promise<void> {
    const { connection, projectId } = this;
    await connection.db
      .deleteFrom('softwareConfigs')
      .where((each) => each.and({ id, projectId }))
      .execute();
  }
}
