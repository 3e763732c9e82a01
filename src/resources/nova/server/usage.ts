// What a server takes of the project's quotas.
import type { Cloud, ComputeFlavor, PlannedMembers, Usage } from '../../../plugin/index.js';
import { known, knownItems, mayBeSet } from '../../shared/checks.js';
import { readOnce } from '../../shared/finder.js';
import { flavors } from '../api.js';
import type { Properties } from './properties.js';

type Planned = PlannedMembers<Properties>;

function portsMade({ networks }: Planned): number {
  if (!mayBeSet(networks)) return 1;
  return knownItems(networks).filter(([nic]) => !nic.port && nic.allocate_network !== 'none').length;
}

function volumesMade({ block_device_mapping, block_device_mapping_v2 }: Planned): Usage {
  const made = [
    ...knownItems(block_device_mapping).filter(([disk]) => disk.snapshot_id),
    ...knownItems(block_device_mapping_v2).filter(([disk]) => disk.snapshot_id || disk.image),
  ];
  return { volumes: made.length, gigabytes: made.reduce((sum, [disk]) => sum + (known(disk.volume_size) ?? 0), 0) };
}

export async function serverUsage(properties: Planned, cloud: Cloud): Promise<Usage> {
  const id = known(properties.flavor);
  const flavor = id ? await readOnce<ComputeFlavor>(cloud, flavors, id) : undefined;
  return {
    servers: 1,
    cores: flavor?.vcpus ?? 0,
    'memory (MB)': flavor?.ram ?? 0,
    ports: portsMade(properties),
    ...volumesMade(properties),
  };
}
