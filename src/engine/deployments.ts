// Deployments belong to a project, like software configs.
import type { Deployment, Deployments, SoftwareConfig } from '../plugin/index.js';
import type { Database, DeploymentRow, Store } from '../store/index.js';
import type { Json } from '../template/index.js';
import { configFromRow } from './software-configs.js';

export function deploymentFromRow(store: Pick<Store, 'cipher'>, row: DeploymentRow): Deployment {
  const { id, serverId, configId, body } = row;
  return { id, serverId, configId, ...JSON.parse(store.cipher.open(body)) };
}

export class StoredDeployments implements Deployments {
  constructor(
    private readonly store: Pick<Store, 'db' | 'cipher'>,
    private readonly projectId: string,
    private readonly write = (change: (db: Database) => Promise<unknown>): Promise<unknown> => change(store.db),
  ) {}

  async get(id: string): Promise<Deployment | undefined> {
    const { store, projectId } = this;
    const row = await store.db
      .selectFrom('deployments')
      .selectAll()
      .where((each) => each.and({ id, projectId }))
      .executeTakeFirst();
    return row && deploymentFromRow(store, row);
  }

  async save({ id, serverId, configId, ...rest }: Deployment): Promise<void> {
    const { store, projectId } = this;
    const changing = { configId, body: store.cipher.seal(JSON.stringify(rest)) };
    await this.write((db) =>
      db
        .insertInto('deployments')
        .values({ id, projectId, serverId, ...changing, createdAt: Date.now() })
        .onConflict((conflict) => conflict.column('id').doUpdateSet({ ...changing, updatedAt: Date.now() }))
        .execute(),
    );
  }

  async delete(id: string): Promise<void> {
    const { projectId } = this;
    await this.write((db) =>
      db
        .deleteFrom('deployments')
        .where((each) => each.and({ id, projectId }))
        .execute(),
    );
  }

  async configsOf(serverId: string): Promise<SoftwareConfig[]> {
    const rows = await this.store.db
      .selectFrom('deployments')
      .innerJoin('softwareConfigs', 'softwareConfigs.id', 'deployments.configId')
      .selectAll('softwareConfigs')
      .where('deployments.projectId', '=', this.projectId)
      .where('deployments.serverId', '=', serverId)
      .orderBy('deployments.createdAt')
      .orderBy('deployments.id')
      .execute();
    // Not in the database, whose collation may not be by code point.
    const order = (a: string, b: string): number => Number(a > b) - Number(a < b);
    return rows
      .sort((a, b) => order(a.name ?? '', b.name ?? ''))
      .map((row) => ({
        ...configFromRow(this.store, row),
        creation_time: `${new Date(row.createdAt).toISOString().slice(0, 19)}Z`,
      }));
  }

  async mailboxOf(serverId: string): Promise<Json | undefined> {
    const { store, projectId } = this;
    const row = await store.db
      .selectFrom('mailboxes')
      .select('body')
      .where((each) => each.and({ projectId, serverId }))
      .executeTakeFirst();
    return row && JSON.parse(store.cipher.open(row.body));
  }

  async setMailbox(serverId: string, mailbox: Json | undefined): Promise<void> {
    const { store, projectId } = this;
    if (mailbox === undefined) {
      await this.write((db) =>
        db
          .deleteFrom('mailboxes')
          .where((each) => each.and({ projectId, serverId }))
          .execute(),
      );
      return;
    }
    const body = store.cipher.seal(JSON.stringify(mailbox));
    await this.write((db) =>
      db
        .insertInto('mailboxes')
        .values({ projectId, serverId, body })
        .onConflict((conflict) => conflict.columns(['projectId', 'serverId']).doUpdateSet({ body }))
        .execute(),
    );
  }
}
