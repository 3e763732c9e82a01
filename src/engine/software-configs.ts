// Software configs belong to a project, so that one stack or a user can refer to another's.
import { randomUUID } from 'node:crypto';
import type { SoftwareConfig, SoftwareConfigReader } from '../plugin/index.js';
import type { SoftwareConfigRow, Store } from '../store/index.js';

export function configToRow(store: Store, projectId: string, config: Omit<SoftwareConfig, 'id'>): SoftwareConfigRow {
  const { name, group, ...body } = config;
  return {
    id: randomUUID(),
    projectId,
    name,
    group,
    body: store.cipher.seal(JSON.stringify(body)),
    createdAt: Date.now(),
  };
}

export function configFromRow(
  store: Pick<Store, 'cipher'>,
  { id, name, group, body }: SoftwareConfigRow,
): SoftwareConfig {
  return { id, name, group, ...JSON.parse(store.cipher.open(body)) };
}

export function storedConfigs(store: Store | undefined, projectId = ''): SoftwareConfigReader {
  return {
    async get(id) {
      const query = store?.db
        .selectFrom('softwareConfigs')
        .selectAll()
        .where('id', '=', id)
        .where('projectId', '=', projectId);
      const row = await query?.executeTakeFirst();
      return store && row && configFromRow(store, row);
    },
  };
}
