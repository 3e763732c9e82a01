// The configs that deployments give to servers.
import type { SoftwareConfig } from '../../plugin/index.js';
import type { Tables } from '../tables.js';
import type { Connection } from './connection.js';
import { configFromRow } from './software-configs.js';

type Row = Tables['softwareConfigs'];

export interface Server {
  readonly projectId: string;
  readonly serverId: string;
}

/** For each server, in the order in which they were deployed. */
export async function deployedConfigRows({ db }: Connection, servers: readonly Server[]): Promise<Row[][]> {
  const rows = await db
    .selectFrom('deployments')
    .innerJoin('softwareConfigs', 'softwareConfigs.id', 'deployments.configId')
    .selectAll('softwareConfigs')
    .select('deployments.serverId')
    .whereRef('softwareConfigs.projectId', '=', 'deployments.projectId')
    .where('deployments.projectId', 'in', [...new Set(servers.map(({ projectId }) => projectId))])
    .where(
      'deployments.serverId',
      'in',
      servers.map(({ serverId }) => serverId),
    )
    .orderBy('deployments.createdAt')
    .orderBy('deployments.id')
    .execute();
  return servers.map(({ projectId, serverId }) =>
    rows.filter((row) => row.serverId === serverId && row.projectId === projectId),
  );
}

/** One server's configs, in the order in which its guest runs them. */
export function deployedConfigs(connection: Connection, rows: readonly Row[]): Promise<SoftwareConfig[]> {
  // Names are sorted here, since the database's collation may not be by code point.
  const order = (a: string, b: string): number => Number(a > b) - Number(a < b);
  return Promise.all(
    rows
      .toSorted((a, b) => order(a.name ?? '', b.name ?? ''))
      .map(async (row) => ({
        ...(await configFromRow(connection, row)),
        creation_time: `${new Date(row.createdAt).toISOString().slice(0, 19)}Z`,
      })),
  );
}
