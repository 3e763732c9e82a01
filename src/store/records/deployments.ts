// Deployments give software configs to servers. Like configs, they belong to a project.
import type { Deployment, Deployments, Json, SoftwareConfig } from '../../plugin/index.js';
import { ForeignId } from '../errors.js';
import type { DeploymentRow } from '../tables.js';
import { type Connection, openJson, sealJson } from './connection.js';
import { deployedConfigRows, deployedConfigs } from './deployed-configs.js';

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
    return rows.map((row) => ({ deployment: this.open(row), createdAt: row.createdAt, updatedAt: row.updatedAt }));
  }

  private open({ id, serverId, configId, body }: DeploymentRow): Deployment {
    return Object.assign(openJson<Deployment>(this.connection, body), { id, serverId, configId });
  }

  async get(id: string): Promise<Deployment | undefined> {
    return (await this.getAll([id]))[0];
  }

  /** One for each id. */
  async getAll(ids: readonly string[]): Promise<(Deployment | undefined)[]> {
    const found = await this.connection.db.selectFrom('deployments').selectAll().where('id', 'in', ids).execute();
    // With the project in the query, the database might walk all that project's deployments.
    const rows = new Map(found.filter(({ projectId }) => projectId === this.projectId).map((row) => [row.id, row]));
    return ids.map((id) => rows.get(id)).map((row) => row && this.open(row));
  }

  async save(...deployments: Deployment[]): Promise<void> {
    const { connection, projectId } = this;
    const createdAt = connection.now();
    const rows = new Map<string, Omit<DeploymentRow, 'updatedAt'>>();
    for (const { id, serverId, configId, ...rest } of deployments)
      rows.set(id, { id, projectId, serverId, configId, body: sealJson(connection, rest), createdAt });
    const saved = await connection.db
      .insertInto('deployments')
      .values([...rows.values()])
      .onConflict((conflict) =>
        conflict
          .column('id')
          .doUpdateSet(({ ref }) => ({
            configId: ref('excluded.configId'),
            body: ref('excluded.body'),
            updatedAt: createdAt,
          }))
          .where('deployments.projectId', '=', projectId),
      )
      .returning('id')
      .execute();
    for (const { id } of saved) rows.delete(id);
    for (const id of rows.keys()) throw new ForeignId(id);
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
    const [rows = []] = await deployedConfigRows(connection, [{ projectId, serverId }]);
    return deployedConfigs(connection, rows);
  }

  async mailboxOf(serverId: string): Promise<Json | undefined> {
    return (await this.mailboxesOf([serverId]))[0];
  }

  /** One for each server. */
  async mailboxesOf(serverIds: readonly string[]): Promise<(Json | undefined)[]> {
    const { connection, projectId } = this;
    const ofProject = connection.db.selectFrom('mailboxes').selectAll().where('projectId', '=', projectId);
    const rows = new Map(
      (await ofProject.where('serverId', 'in', serverIds).execute()).map((row) => [row.serverId, row]),
    );
    return serverIds.map((id) => rows.get(id)).map((row) => row && openJson<Json>(connection, row.body));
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
