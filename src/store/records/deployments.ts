// Deployments give software configs to servers. Like configs, they belong to a project.
import type { Deployment, Deployments, Json, SoftwareConfig } from '../../plugin/index.js';
import { ForeignId } from '../errors.js';
import type { DeploymentRow } from '../tables.js';
import { type Connection, openJson, sealJson } from './connection.js';
import { configFromRow } from './software-configs.js';

export interface StoredDeployment extends Pick<DeploymentRow, 'createdAt' | 'updatedAt'> {
  readonly deployment: Deployment;
}

type Filter = Partial<Pick<DeploymentRow, 'id' | 'serverId' | 'configId'>>;

export class DeploymentRecords implements Deployments {
  constructor(
    private readonly connection: Connection,
    private readonly projectId: string,
  ) {}

  /** Oldest first. */
  async list(filter: Filter = {}): Promise<StoredDeployment[]> {
    const { connection, projectId } = this;
    const rows = await connection.db
      .selectFrom('deployments')
      .selectAll()
      .where((each) => each.and({ ...filter, projectId }))
      .orderBy('createdAt')
      .execute();
    return rows.map(({ id, serverId, configId, body, createdAt, updatedAt }) => ({
      deployment: { ...openJson<Deployment>(connection, body), id, serverId, configId },
      createdAt,
      updatedAt,
    }));
  }

  async get(id: string): Promise<Deployment | undefined> {
    return (await this.list({ id }))[0]?.deployment;
  }

  async save({ id, serverId, configId, ...rest }: Deployment): Promise<void> {
    const { connection, projectId } = this;
    const changing = { configId, body: sealJson(connection, rest) };
    const saved = await connection.db
      .insertInto('deployments')
      .values({ id, projectId, serverId, ...changing, createdAt: connection.now() })
      .onConflict((conflict) =>
        conflict
          .column('id')
          .doUpdateSet({ ...changing, updatedAt: connection.now() })
          .where('deployments.projectId', '=', projectId),
      )
      .returning('id')
      .executeTakeFirst();
    if (!saved) throw new ForeignId(id);
  }

  async delete(id: string): Promise<void> {
    const { connection, projectId } = this;
    await connection.db
      .deleteFrom('deployments')
      .where((each) => each.and({ id, projectId }))
      .execute();
  }

  async configsOf(serverId: string): Promise<SoftwareConfig[]> {
    const { connection, projectId } = this;
    const rows = await connection.db
      .selectFrom('deployments')
      .innerJoin('softwareConfigs', 'softwareConfigs.id', 'deployments.configId')
      .selectAll('softwareConfigs')
      .where('deployments.projectId', '=', projectId)
      .where('softwareConfigs.projectId', '=', projectId)
      .where('deployments.serverId', '=', serverId)
      .orderBy('deployments.createdAt')
      .orderBy('deployments.id')
      .execute();
    // Names are sorted here, since the database's collation may not be by code point.
    const order = (a: string, b: string): number => Number(a > b) - Number(a < b);
    rows.sort((a, b) => order(a.name ?? '', b.name ?? ''));
    return Promise.all(
      rows.map(async (row) => ({
        ...(await configFromRow(connection, row)),
        creation_time: `${new Date(row.createdAt).toISOString().slice(0, 19)}Z`,
      })),
    );
  }

  async mailboxOf(serverId: string): Promise<Json | undefined> {
    const { connection, projectId } = this;
    const row = await connection.db
      .selectFrom('mailboxes')
      .select('body')
      .where((each) => each.and({ projectId, serverId }))
      .executeTakeFirst();
    return row && openJson<Json>(connection, row.body);
  }

  async setMailbox(serverId: string, mailbox: Json | undefined): Promise<void> {
    const { connection, projectId } = this;
    if (mailbox === undefined) {
      await connection.db
        .deleteFrom('mailboxes')
        .where((each) => each.and({ projectId, serverId }))
        .execute();
      return;
    }
    const body = sealJson(connection, mailbox);
    await connection.db
      .insertInto('mailboxes')
      .values({ projectId, serverId, body })
      .onConflict((conflict) => conflict.columns(['projectId', 'serverId']).doUpdateSet({ body }))
      .execute();
  }
}
