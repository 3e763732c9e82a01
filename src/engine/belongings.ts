// The project's rows that an adoption brings beside its resources. They wait here until the stack is stored.
import type { Deployment, SoftwareConfig, SoftwareConfigReader } from '../plugin/index.js';
import type { Database, Store } from '../store/index.js';
import type { Json } from '../template/index.js';
import { StoredDeployments } from './deployments.js';
import { Refusal } from './errors.js';
import { configToRow } from './software-configs.js';

export class Belongings implements SoftwareConfigReader {
  readonly configs = new Map<string, SoftwareConfig>();
  readonly deployments: Deployment[] = [];
  readonly mailboxes = new Map<string, Json>();

  constructor(
    private readonly stored: SoftwareConfigReader,
    private readonly projectId: string,
  ) {}

  async get(id: string): Promise<SoftwareConfig | undefined> {
    return (await this.stored.get(id)) ?? this.configs.get(id);
  }

  /** An abandon leaves these rows, so a stack that comes back finds its own. Ids are unique across projects. */
  private async isNew(db: Database, table: 'softwareConfigs' | 'deployments', id: string): Promise<boolean> {
    const row = await db.selectFrom(table).select('projectId').where('id', '=', id).executeTakeFirst();
    if (row && row.projectId !== this.projectId) throw new Refusal('exists', `The id ${id} is another project's.`);
    return !row;
  }

  /** Call it inside a transaction. */
  async write(store: Store, db: Database): Promise<void> {
    for (const { id, ...config } of this.configs.values()) {
      const row = { ...configToRow(store, this.projectId, config), id };
      if (await this.isNew(db, 'softwareConfigs', id)) await db.insertInto('softwareConfigs').values(row).execute();
    }
    const deployments = new StoredDeployments({ db, cipher: store.cipher }, this.projectId);
    for (const each of this.deployments) if (await this.isNew(db, 'deployments', each.id)) await deployments.save(each);
    for (const [serverId, mailbox] of this.mailboxes) await deployments.setMailbox(serverId, mailbox);
  }
}
