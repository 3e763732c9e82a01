// All that an adoption will store. It waits here, since the stack is stored whole or not at all.

import type { Deployment, SoftwareConfig, SoftwareConfigReader } from '../../plugin/index.js';
import type { FencedTransaction, ProjectRecords } from '../../store/index.js';
import type { Json } from '../../template/index.js';
import { RecordChanges } from '../requests/idle-change.js';

export class PendingAdoption extends RecordChanges implements SoftwareConfigReader {
  readonly configs = new Map<string, SoftwareConfig>();
  readonly deployments: Deployment[] = [];
  readonly mailboxes = new Map<string, Json>();

  constructor(private readonly project: ProjectRecords) {
    super();
  }

  async get(id: string): Promise<SoftwareConfig | undefined> {
    return (await this.project.softwareConfigs.get(id)) ?? this.configs.get(id);
  }

  /** An abandon leaves the project's rows, so a stack that comes back finds its own and keeps them. */
  override async write(transaction: FencedTransaction, time: number): Promise<void> {
    const { softwareConfigs, deployments } = transaction.project(this.project.id);
    for (const config of this.configs.values()) await softwareConfigs.add(config);
    for (const each of this.deployments) if (!(await deployments.get(each.id))) await deployments.save(each);
    for (const [serverId, mailbox] of this.mailboxes) await deployments.setMailbox(serverId, mailbox);
    await super.write(transaction, time);
  }
}
