// What a guest's key leads to. Guests poll all the time, so a poll that finds nothing new makes one indexed read,
// which it shares with the polls that come at the same time.
import { type CompiledQuery, sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { SoftwareConfig } from '../../plugin/index.js';
import { isSealed } from '../cipher.js';
import { gathered } from '../gathered.js';
import type { Tables } from '../tables.js';
import type { Connection } from './connection.js';
import { deployedConfigRows, deployedConfigs, type Server } from './deployed-configs.js';
import { TextReader } from './long-texts.js';
import { type ResourceRecord, resourcesFromRows } from './resources.js';
import { STACK_SUMMARY, type StackSummary, summaryFromRow } from './stacks.js';

const KEPT_CHARACTERS = 30_000_000;
const KEYS_AT_ONCE = 32;
const STACK_ALIASES = STACK_SUMMARY.map((column) => [column, `stack ${column}`] as const);

export interface KeyedResource {
  readonly stack: StackSummary;
  readonly record: ResourceRecord;
  /** What is deployed to it, if it is a server. */
  configs(): Promise<SoftwareConfig[]>;
}

type Row = Tables['resources'] & {
  /** The ids, between spaces, of the configs that are deployed to it. */
  readonly configIds: string | null;
} & Record<`stack ${string}`, unknown>;

type Key = readonly [stackId: string, id: string];

const sortedText = (ids: readonly string[]): string => ids.toSorted().join(' ');

function queryFor({ db }: Connection, keys: readonly Key[]): CompiledQuery {
  return db
    .with(
      'keys(stackId, id)',
      () => sql<{ stackId: string; id: string }>`(values ${sql.join(keys.map((key) => sql`(${sql.join(key)})`))})`,
    )
    .selectFrom('keys')
    .innerJoin('stacks', 'stacks.id', 'keys.stackId')
    .innerJoin('resources', (join) =>
      join
        .onRef('resources.rootId', '=', 'stacks.rootId')
        .onRef('resources.stackId', '=', 'stacks.id')
        .onRef('resources.id', '=', 'keys.id'),
    )
    .selectAll('resources')
    .select(STACK_ALIASES.map(([column, alias]) => sql.ref(`stacks.${column}`).as(alias)))
    .select(({ selectFrom }) =>
      selectFrom('deployments')
        .select(sql`string_agg("configId", ' ')`.as('ids'))
        .whereRef('deployments.projectId', '=', 'stacks.projectId')
        .whereRef('deployments.serverId', '=', 'resources.physicalId')
        .as('configIds'),
    )
    .where('stacks.deletedAt', 'is', null)
    .compile();
}

export class KeyedResources {
  /** By the number of keys. Building the statement would cost more than running it. */
  private readonly queries = new Map<number, CompiledQuery>();
  /** As JSON, by the ids of a server and its configs. A config never changes, so an entry is never stale. */
  private readonly deployed = new LRUCache<string, string>({
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: (json, key) => json.length + key.length,
  });
  private readonly rowOf = gathered((keys: readonly Key[]) => this.rowsOf(keys), KEYS_AT_ONCE);
  private readonly configRowsOf = gathered(
    (servers: readonly Server[]) => deployedConfigRows(this.connection, servers),
    KEYS_AT_ONCE,
  );

  constructor(private readonly connection: Connection) {}

  /** `undefined` if the resource or its stack is deleted. The caller must have checked the key. */
  async find(stackId: string, id: string): Promise<KeyedResource | undefined> {
    const { connection } = this;
    const row = await this.rowOf([stackId, id]);
    if (!row) return undefined;
    const columns: Record<string, unknown> = {};
    for (const [column, alias] of STACK_ALIASES) columns[column] = row[alias];
    const stack = await summaryFromRow(new TextReader(connection), columns as Omit<Tables['stacks'], 'nestedGoal'>);
    const [record] = (await resourcesFromRows(connection, [row])) as [ResourceRecord];
    const server = { projectId: stack.projectId, serverId: record.physicalId ?? '' };
    return { stack, record, configs: () => this.configsOf(server, row) };
  }

  private async rowsOf(keys: readonly Key[]): Promise<(Row | undefined)[]> {
    const query = this.queries.get(keys.length) ?? queryFor(this.connection, keys);
    this.queries.set(keys.length, query);
    const { rows } = await this.connection.db.executeQuery<Row>({ ...query, parameters: keys.flat() });
    return keys.map(([stackId, id]) => rows.find((row) => row.id === id && row.stackId === stackId));
  }

  private async configsOf(server: Server, row: Row): Promise<SoftwareConfig[]> {
    const keyOf = (ids: readonly string[]): string => `${server.projectId} ${server.serverId} ${sortedText(ids)}`;
    // The query cannot match a sealed id with its deployments.
    if (!isSealed(row.physicalId ?? '')) {
      const known = row.configIds === null ? '[]' : this.deployed.get(keyOf(row.configIds.split(' ')));
      if (known) return JSON.parse(known);
    }
    const configs = await deployedConfigs(this.connection, await this.configRowsOf(server));
    this.deployed.set(keyOf(configs.map(({ id }) => id)), JSON.stringify(configs));
    return configs;
  }
}
