// Which volumes go with a server, and keeping Nova from deleting those that must outlive it.

import { type Context, type ReadContext, segment, unlessGone } from '../../../plugin/index.js';
import { type Volume, volumes } from '../../cinder/api.js';
import { attachmentClaim } from '../../cinder/attaching.js';
import { RestItem } from '../../shared/rest-item.js';
import { servers } from '../api.js';
import { isRootDevice } from './disks.js';
import { Machine } from './machine.js';
import type { Properties } from './properties.js';

/** The first microversion in which an attachment's `delete_on_termination` can be changed. */
const CHANGES_ATTACHMENTS = '2.85';

/** The volumes that exist apart from the server, by name or id. */
export function givenVolumes({
  block_device_mapping = [],
  block_device_mapping_v2 = [],
}: Properties): { volume: string; isRoot: boolean }[] {
  return [
    ...block_device_mapping.map(({ volume_id, device_name }) => ({
      volume: volume_id ?? '',
      isRoot: isRootDevice(device_name),
    })),
    ...block_device_mapping_v2.map(({ volume_id, boot_index = 0 }) => ({
      volume: volume_id ?? '',
      isRoot: boot_index === 0,
    })),
  ].filter(({ volume }) => volume);
}

export interface Fates {
  /** The ids of the volumes that are deleted with the server. */
  readonly deleted: string[];
  /** The ids of those that Nova would delete too, unless it is first told not to. */
  readonly spared: string[];
}

/**
 * A volume is spared if it is a resource of the stack, or if another server has it or is to have it. So is one that
 * the template gave to a server that has failed, since the next attempt needs it.
 */
export async function volumeFates(context: ReadContext<Properties>): Promise<Fates> {
  const { cloud, physicalId, properties } = context;
  const fates: Fates = { deleted: [], spared: [] };
  if (physicalId === undefined) return fates;
  const item = new RestItem(servers, cloud, physicalId);
  const server = await item.read();
  if (!server) return fates;

  type Attached = { id: string; delete_on_termination?: boolean };
  const attached = (server['os-extended-volumes:volumes_attached'] ?? []) as Attached[];
  const disks = [...(properties.block_device_mapping ?? []), ...(properties.block_device_mapping_v2 ?? [])];
  for (const { id } of attached.filter((each) => each.delete_on_termination)) {
    const volume = await new RestItem(volumes, cloud, id).read<Volume>();
    if (!volume) continue;
    const isGiven = disks.some(({ volume_id }) => volume_id && (volume_id === id || volume_id === volume.name));
    const isClaimed = await context.isWanted(attachmentClaim(id));
    // A volume that another resource wants is detached first, unless the server boots from it.
    if (isClaimed && givenVolumes(properties).some((each) => !each.isRoot && [id, volume.name].includes(each.volume))) {
      if (await item.service.supports(CHANGES_ATTACHMENTS)) fates.spared.push(id);
      continue;
    }
    const isWanted =
      isClaimed ||
      context.sibling(id) !== undefined ||
      volume.attachments.some(({ server_id }) => server_id !== physicalId) ||
      (isGiven && item.is('failed', server));
    (isWanted && (await item.service.supports(CHANGES_ATTACHMENTS)) ? fates.spared : fates.deleted).push(id);
  }
  return fates;
}

export async function spareVolumes(context: Context<Properties>, { spared }: Fates): Promise<void> {
  const machine = new Machine(context);
  for (const volumeId of spared) {
    const path = `${machine.path}/os-volume_attachments/${segment(volumeId)}`;
    const body = { volumeAttachment: { volumeId, delete_on_termination: false } };
    await machine.whenFree(() => unlessGone(machine.service.put(path, body)));
  }
}
