// Cinder's collections, and the finders for their names.
import { CloudError, type Document, type Finder, type Key, type Service } from '../../plugin/index.js';
import { restFinder } from '../shared/finder.js';
import type { Outlook } from '../shared/patience.js';
import type { RestApi } from '../shared/rest-item.js';

export interface Volume extends Document {
  readonly status: string;
  readonly size: number;
  readonly attachments: readonly { readonly server_id: string; readonly device: string }[];
}

/** Cinder keeps its reasons apart from the volume, and not every cloud shows them. */
async function latestMessage({ id }: Document, service: Service): Promise<string | undefined> {
  try {
    const all = await service.list('/messages', 'messages', { query: { resource_uuid: String(id) } });
    return all.find(({ resource_uuid }) => resource_uuid === id)?.user_message as string | undefined;
  } catch (error) {
    if (error instanceof CloudError) return undefined;
    throw error;
  }
}

/** Cinder answers 400 where others answer 409. */
function cinderOutlook({ status, message }: CloudError, action: string): Outlook {
  return action !== 'create' && (status === 409 || (status === 400 && /status must be/i.test(message)))
    ? 'perhaps'
    : 'never';
}

function cinderApi(item: string, reason = latestMessage): RestApi {
  return {
    service: 'block-storage',
    noun: item,
    collection: { path: `/${item}s`, item, items: `${item}s`, listPath: `/${item}s/detail` },
    statuses: {
      busy: /^(creating|downloading|uploading|attaching|detaching|extending|retyping|backing-up|restoring(-backup)?|deleting)$/,
      failed: /^error/,
      isIntact: ({ status }) => status === 'error_extending' || status === 'error_backing-up',
      failedToDelete: /^error_deleting$/,
      reason,
    },
    outlook: cinderOutlook,
  };
}

export const volumes = cinderApi('volume');
export const snapshots = cinderApi('snapshot');
export const backups = cinderApi('backup', async ({ fail_reason }) => fail_reason as string | undefined);

export const volumeFinder = restFinder('cinder.volume', volumes);
export const snapshotFinder = restFinder('cinder.snapshot', snapshots);
export const backupFinder = restFinder('cinder.backup', backups);

export const volumeTypes: RestApi = {
  service: 'block-storage',
  noun: 'volume type',
  collection: { path: '/types', item: 'volume_type', items: 'volume_types' },
};
export const qosSpecSets: RestApi = {
  service: 'block-storage',
  noun: 'set of QoS specs',
  collection: { path: '/qos-specs', item: 'qos_specs', items: 'qos_specs' },
};

export const volumeTypeFinder = restFinder('cinder.vtype', volumeTypes, { byName: () => ({ is_public: 'None' }) });
const qosSpecsFinder = restFinder('cinder.qos_specs', qosSpecSets, { byName: () => ({}) });

export const finders: readonly Finder[] = [
  volumeFinder,
  snapshotFinder,
  backupFinder,
  volumeTypeFinder,
  qosSpecsFinder,
];

/** What a volume of this type comes after: its encryption and its QoS specs. */
export const settingOf = (volumeType: unknown): Key => ['setting of volume type', volumeType];
