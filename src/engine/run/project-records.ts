// The software configs and deployments that a run's handlers read and write. A stack's deployments act at the same
// moments, so the calls of one turn of the event loop share a query.
import { randomUUID } from 'node:crypto';
import type { Deployment, Deployments, SoftwareConfigs } from '../../plugin/index.js';
import { gathered, type ProjectRecords } from '../../store/index.js';
import type { Journal } from './journal.js';

/** The stored configs, with those laid over them that the journal has yet to write. */
export function journalledConfigs({ softwareConfigs: unwritten }: Journal, project: ProjectRecords): SoftwareConfigs {
  const stored = gathered((ids: readonly string[]) => project.softwareConfigs.getAll(ids));
  return {
    get: async (id) => (unwritten.has(id) ? unwritten.get(id) : stored(id)),
    create(config) {
      const id = randomUUID();
      // A config that JSON cannot hold must fail its own resource here, not the owner's next write.
      unwritten.set(id, JSON.parse(JSON.stringify({ ...config, id })));
      return id;
    },
    delete: (id) => void unwritten.set(id, undefined),
  };
}

/** Its writes check the lease. One that fails stops the owner. */
export function fencedDeployments(
  journal: Journal,
  { id: projectId, deployments: stored }: ProjectRecords,
): Deployments {
  const fenced = (write: (deployments: typeof stored) => Promise<void>): Promise<void> =>
    journal.commitWith((transaction) => write(transaction.project(projectId).deployments));
  return {
    get: gathered((ids: readonly string[]) => stored.getAll(ids)),
    configsOf: (serverId) => stored.configsOf(serverId),
    mailboxOf: gathered((serverIds: readonly string[]) => stored.mailboxesOf(serverIds)),
    save: gathered(async (all: readonly Deployment[]) => {
      await fenced((deployments) => deployments.save(...all));
      return all.map(() => undefined);
    }),
    delete: (id) => fenced((deployments) => deployments.delete(id)),
    setMailbox: (serverId, mailbox) => fenced((deployments) => deployments.setMailbox(serverId, mailbox)),
  };
}
