// A server's snapshot is an image.
import type { Cloud, Context, Document, Json, ReadContext } from '../../../plugin/index.js';
import { snapshots } from '../../cinder/api.js';
import { images } from '../../glance/api.js';
import { RestItem } from '../../shared/rest-item.js';
import { type SnapshotKind, snapshotOnce } from '../../shared/snapshots.js';
import { Machine } from './machine.js';
import type { Properties } from './properties.js';

type Snapshot = { snapshot_image_id: string };

/** The image of a server that boots from a volume only points at snapshots in Cinder. */
function partsOf(cloud: Cloud, image: Document | undefined): RestItem[] {
  const disks: Document[] = JSON.parse(String(image?.block_device_mapping ?? '[]'));
  return disks.flatMap(({ snapshot_id }) => (snapshot_id ? new RestItem(snapshots, cloud, String(snapshot_id)) : []));
}

export const serverImages: SnapshotKind = {
  idle: (context) => new Machine(context).settled(),
  async named({ cloud }, name) {
    const listed = await cloud.service(images.service).list('/images', 'images', { query: { name } });
    return listed.filter((image) => image.name === name);
  },
  // Only later microversions give the image's id in the body.
  start: async (context, name) =>
    (await new Machine(context).act<{ image_id?: string } | undefined>('createImage', { name }))?.image_id,
  async ready(context, id) {
    const image = await new RestItem(images, context.cloud, id).ready(context);
    for (const part of partsOf(context.cloud, image)) await part.ready(context);
  },
  async remove(context, id) {
    const image = new RestItem(images, context.cloud, id);
    for (const part of partsOf(context.cloud, await image.read())) await part.delete(context);
    await image.discard();
  },
};

export async function takeSnapshot(context: Context<unknown>): Promise<Snapshot> {
  return { snapshot_image_id: await snapshotOnce(context, serverImages) };
}

export async function deleteSnapshot({ cloud }: ReadContext<unknown>, snapshot: Json): Promise<void> {
  const image = new RestItem(images, cloud, (snapshot as Snapshot).snapshot_image_id);
  for (const part of partsOf(cloud, await image.read())) await part.discard();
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
