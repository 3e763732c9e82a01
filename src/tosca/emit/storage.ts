// Volumes, their attachments, and object containers.
import { type Data, Late, numberOf, textOf } from '../read/data.js';
import { volumeSize } from '../solve/sizing.js';
import { concrete, type Node, type Requirement } from '../topology/entities.js';
import { contextOf } from '../topology/evaluate.js';
import { memberOf, writtenAt } from '../topology/members.js';
import { fixedProperty, property } from '../topology/properties.js';
import { resource } from './hot.js';
import type { Writer } from './writer.js';

/** A disk that holds anything is never formatted. blkid exits with 2 where it finds nothing. */
const MOUNT = `#!/bin/sh
set -eu
serial=$(printf %.20s "$volume_id")
for attempt in $(seq 60); do
  device=$(ls /dev/disk/by-id/*"$serial"* 2>/dev/null | head -n 1)
  [ -n "$device" ] && break
  sleep 1
done
[ -n "$device" ]
blkid -p "$device" || { [ $? -eq 2 ] && mkfs.ext4 "$device"; }
mkdir -p "$location"
grep -qF "$device " /etc/fstab || echo "$device $location auto defaults,nofail 0 2" >> /etc/fstab
mountpoint -q "$location" || mount "$location"
`;

export const volumeId = (writer: Writer, volume: Node): Data =>
  property(volume, 'volume_id') ?? resource(writer.nameOf(volume));

/** The servers to which a volume is attached. */
export const usersOf = (writer: Writer, volume: Node): Node[] =>
  writer.solved.nodes.filter((each) => each.links('AttachesTo').some(({ target }) => concrete(target).node === volume));

export function addVolume(writer: Writer, node: Node, after: readonly string[]): readonly string[] {
  if (property(node, 'volume_id') !== undefined) return after;
  const { values, parts } = writer.mapped(node, {
    name: 'name',
    snapshot_id: 'snapshot_id',
    volume_type: 'volume_type',
  });
  if (!writtenAt(node, 'size') && values.snapshot_id === undefined)
    node.doc.fail('A volume needs a size, a snapshot_id or a volume_id');
  const size = volumeSize(node) ?? (writtenAt(node, 'size') && 1);
  const users = usersOf(writer, node);
  const properties = { size, ...values, multiattach: users.length > 1 || undefined };
  return [
    writer.add(node, '', 'OS::Cinder::Volume', properties, { after, parts }, users.length === 1 ? users[0] : null),
  ];
}

/** `location` is a device if it is under /dev, and otherwise the folder on which to mount it. */
export function addAttachment(writer: Writer, link: Requirement, volume: Node): string {
  const { source: server, doc } = link;
  if (volume.kind !== 'volume') doc.unsupported('attaching other than a BlockStorage node');
  const known = memberOf(link, 'properties', 'location', contextOf(link.scope, 'peek')) ?? null;
  const isFolder = known !== null && !(known instanceof Late) && !textOf(known).startsWith('/dev/');
  const [location, volume_id] = [property(link, 'location'), volumeId(writer, volume)];
  const mountpoint = property(link, 'device') ?? (isFolder ? undefined : location);
  const instance_uuid = resource(writer.nameOf(server));
  const attachment = writer.add(
    server,
    `${volume.name}_attachment`,
    'OS::Cinder::VolumeAttachment',
    { instance_uuid, volume_id, mountpoint },
    { doc },
  );
  if (!isFolder) return attachment;
  const config = writer.add(
    server,
    `${volume.name}_mount_config`,
    'OS::Heat::SoftwareConfig',
    { group: 'script', config: MOUNT },
    { doc },
  );
  const properties = { server: instance_uuid, config: resource(config), input_values: { volume_id, location } };
  return writer.add(server, `${volume.name}_mount_deploy`, 'OS::Heat::SoftwareDeployment', properties, {
    doc,
    after: [attachment],
  });
}

export function addContainer(writer: Writer, node: Node, after: readonly string[]): string[] {
  const [size = 0, most] = ['size', 'maxsize'].map((name) => numberOf(fixedProperty(node, name)));
  if (most !== undefined && size > most) writtenAt(node, 'size')?.fail('The size is more than the maxsize');
  const properties = {
    name: property(node, 'name'),
    'X-Container-Meta': most === undefined ? undefined : { 'Quota-Bytes': Math.ceil(most) },
  };
  return [writer.add(node, '', 'OS::Swift::Container', properties, { after })];
}
