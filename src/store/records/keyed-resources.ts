// What a guest's key leads to. Guests poll all the time, so a poll that finds nothing new makes one indexed read.
import { type CompiledQuery, sql } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { SoftwareConfig } from '../../plugin/index.js';
import { isSealed } from '../cipher.js';
import type { Tables } from '../tables.js';
import type { Connection } from './connection.js';
import { DeploymentRecords } from './deployments.js';
import { TextReader } from './long-texts.js';
import { type ResourceRecord, resourcesFromRows } from './resources.js';
import { STACK_SUMMARY, type StackSummary, summaryFromRow } from './stacks.js';

const KEPT_CHARACTERS = 30_000_000;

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

const sortedText = (ids: readonly string[]): string => ids.toSorted().join(' ');

export class KeyedResources {
  private query: CompiledQuery | undefined;
  /** As JSON, by the ids of a server and its configs. A config never changes, so an entry is never stale. */
  private readonly deployed = new LRUCache<string, string>({
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: (json, key) => json.length + key.length,
  });

  constructor(private readonly connection: Connection) {}

  /** `undefined` if the resource or its stack is deleted. The caller must have checked the key. */
  async find(stackId: string, id: string): Promise<KeyedResource | undefined> {
    const { connection } = this;
    this.query ??= this.compile();
    const [row] = (await connection.db.executeQuery<Row>({ ...this.query, parameters: [stackId, id] })).rows;
    if (!row) return undefined;
    const columns = Object.fromEntries(STACK_SUMMARY.map((column) => [column, row[`stack ${column}`]]));
    const stack = await summaryFromRow(new TextReader(connection), columns as Omit<Tables['stacks'], 'nestedGoal'>);
    const [record] = (await resourcesFromRows(connection, [row])) as [ResourceRecord];
    return { stack, record, configs: () => this.configsOf(stack.projectId, record.physicalId ?? '', row) };
  }

  /** Building the statement would cost more than running it. */
  private compile(): CompiledQuery {
    return this.connection.db
      .selectFrom('stacks')
      .innerJoin('resources', (join) =>
        join.onRef('resources.rootId', '=', 'stacks.rootId').onRef('resources.stackId', '=', 'stacks.id'),
      )
      .selectAll('resources')
      .select(STACK_SUMMARY.map((column) => sql.ref(`stacks.${column}`).as(`stack ${column}`)))
      .select(({ selectFrom }) =>
        selectFrom('deployments')
          .select(sql`string_agg("configId", ' ')`.as('ids'))
          .whereRef('deployments.projectId', '=', 'stacks.projectId')
          .whereRef('deployments.serverId', '=', 'resources.physicalId')
          .as('configIds'),
      )
      .where('stacks.id', '=', 'the first parameter')
      .where('resources.id', '=', 'the second')
      .where('stacks.deletedAt', 'is', null)
      .compile();
  }

  private async configsOf(projectId: string, serverId: string, row: Row): Promise<SoftwareConfig[]> {
    const keyOf = (ids: readonly string[]): string => `${projectId} ${serverId} ${sortedText(ids)}`;
    // The query cannot match a sealed id with its deployments.
    if (!isSealed(row.physicalId ?? '')) {
      const known = row.configIds === null ? '[]' : this.deployed.get(keyOf(row.configIds.split(' ')));
      if (known) return JSON.parse(known);
    }
    const configs = await new DeploymentRecords(this.connection, projectId).configsOf(serverId);
    this.deployed.set(keyOf(configs.map(({ id }) => id)), JSON.stringify(configs));
    return configs;
  }
}
