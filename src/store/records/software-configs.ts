// Software configs belong to a project, so that one stack or a user can refer to another's.
import type { SoftwareConfig } from '../../plugin/index.js';
import { ForeignId } from '../errors.js';
import type { SoftwareConfigRow, Tables } from '../tables.js';
import type { Connection } from './connection.js';
import { TextReader, type TextWriter } from './long-texts.js';

type Row = Tables['softwareConfigs'];

export type ConfigSummary = Omit<SoftwareConfigRow, 'body'>;

export interface ConfigPage {
  /** The last config of the page before. */
  readonly after?: ConfigSummary;
  readonly limit?: number;
}

/** A config that a stack makes shares its long texts with that stack. */
export function configToRow(
  { cipher, now }: Connection,
  projectId: string,
  { id, name, group, ...rest }: SoftwareConfig,
  writer?: TextWriter,
): Omit<Row, 'rootId'> {
  const [body, texts] = writer?.shorten(JSON.stringify(rest)) ?? [JSON.stringify(rest), null];
  return { id, projectId, name, group, body: cipher.seal(body), texts, createdAt: now() };
}

export async function configFromRow(connection: Connection, row: Row): Promise<SoftwareConfig> {
  const { id, name, group, body } = row;
  return {
    id,
    name,
    group,
    ...JSON.parse(await new TextReader(connection).restore(connection.cipher.open(body), row)),
  };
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
    return (await this.getAll([id]))[0];
  }

  /** One for each id. */
  async getAll(ids: readonly string[]): Promise<(SoftwareConfig | undefined)[]> {
    const { connection, projectId } = this;
    const found = await connection.db.selectFrom('softwareConfigs').selectAll().where('id', 'in', ids).execute();
    // With the project in the query, the database might walk all that project's configs.
    const rows = new Map(found.filter((row) => row.projectId === projectId).map((row) => [row.id, row]));
    return Promise.all(ids.map((id) => rows.get(id)).map((row) => row && configFromRow(connection, row)));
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
