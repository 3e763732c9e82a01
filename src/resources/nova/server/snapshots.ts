// A server's snapshot is an image.
import type { Context, Document, Json, ReadContext } from '../../../plugin/index.js';
import { snapshots } from '../../cinder/api.js';
import { images } from '../../glance/api.js';
import { onlyId, snapshotName } from '../../shared/identity.js';
import { RestItem } from '../../shared/rest-item.js';
import { Machine } from './machine.js';

import type { Properties } from './properties.js';

type Snapshot = { snapshot_image_id: string };

export async function takeSnapshot(context: Context<unknown>): Promise<Snapshot> {
  const machine = new Machine(context);
  const name = snapshotName(context);
  const look = async (): Promise<string | undefined> =>
    onlyId(await context.cloud.service('image').list('/images', 'images', { query: { name } }));
  let id = context.resumed ? await look() : undefined;
  // Only later microversions give the image's id in the body.
  id ??= (await machine.act<{ image_id?: string } | undefined>('createImage', { name }))?.image_id ?? (await look());
  if (id === undefined) throw new Error(`Nova made no image of the server ${machine.id}.`);
  await new RestItem(images, context.cloud, id).readyOrDiscard(context);
  await machine.settled('finish its snapshot');
  return { snapshot_image_id: id };
}

export async function deleteSnapshot({ cloud }: ReadContext<unknown>, snapshot: Json): Promise<void> {
  const image = new RestItem(images, cloud, (snapshot as Snapshot).snapshot_image_id);
  // The image of a server that boots from a volume only points at snapshots in Cinder.
  const disks: Document[] = JSON.parse(String((await image.read())?.block_device_mapping ?? '[]'));
  for (const { snapshot_id } of disks)
    if (snapshot_id) await new RestItem(snapshots, cloud, String(snapshot_id)).discard();
  await image.discard();
}

export function restore(snapshot: Json, properties: Properties): Record<string, Json | undefined> {
  const image = (snapshot as Snapshot).snapshot_image_id;
  if (properties.image) return { image };
  const disks = [...(properties.block_device_mapping ?? []), ...(properties.block_device_mapping_v2 ?? [])];
  // Volumes that exist apart from the server are restored by their own resources. Otherwise the image has all the disks.
  if (disks.some(({ volume_id }) => volume_id)) return {};
  return { image, block_device_mapping: undefined, block_device_mapping_v2: undefined };
}
