import {
  type Change,
  type Context,
  type Document,
  dataLoss,
  downtime,
  type Effect,
  type Finder,
  hasSecret,
  type Infer,
  prop,
  type ReadContext,
} from '../../plugin/index.js';
import { imageFinder } from '../glance/api.js';
import { atMostOne, isSet, known, mayBeSet } from '../shared/checks.js';
import { combined } from '../shared/effects.js';
import { AS_MADE, idOf } from '../shared/identity.js';
import { lookedUp } from '../shared/inventory.js';
import { driftedMap, metadataText } from '../shared/metadata.js';
import { isWholeIn, RestItem } from '../shared/rest-item.js';
import { restResource } from '../shared/rest-resource.js';
import { withSecrets } from '../shared/secrets.js';
import { discardUnfinished, snapshotOnce } from '../shared/snapshots.js';
import {
  backupFinder,
  backups,
  settingOf,
  snapshotFinder,
  type Volume,
  volumeFinder,
  volumes,
  volumeTypeFinder,
} from './api.js';
import { volumeBackups } from './backups.js';
import { attributes } from './volume-attributes.js';
import { EXTENDS_IN_USE, VolumeChanges } from './volume-changes.js';

// Sources are compared as they are written, not by id: a new image with the old name must not replace a volume.
const properties = {
  availability_zone: prop.string('Where it is.'),
  size: prop.integer('Its size in GB. It can grow but not shrink.').range({ min: 1 }).updatable(),
  snapshot_id: prop.string('A snapshot to make it from.').constraint('cinder.snapshot'),
  backup_id: prop.string('A backup to make it from. A new one overwrites it.').constraint('cinder.backup').updatable(),
  name: prop.string('Display name.').updatable(),
  description: prop.string('What it is for.').updatable(),
  volume_type: prop.string('Its type.').constraint('cinder.vtype').updatable(),
  metadata: prop.map('Keys and values for Cinder to keep.').default({}).updatable(),
  imageRef: prop.string('An old name of "image".').replacedBy('image'),
  image: prop.string('An image to make it from.').constraint('glance.image'),
  source_volid: prop.string('A volume to copy.').constraint('cinder.volume'),
  scheduler_hints: prop.map('Hints for its placement.'),
  read_only: prop.boolean('Whether servers may only read it.').updatable(),
  multiattach: prop.boolean('Has no effect.').default(false).deprecated('Use a "volume_type" that allows it.'),
};

type Properties = Infer<typeof properties>;
type Snapshot = { backup_id: string };

const SOURCES: readonly [property: 'backup_id' | 'snapshot_id' | 'source_volid' | 'image', field: string, Finder][] = [
  ['backup_id', 'backup_id', backupFinder],
  ['snapshot_id', 'snapshot_id', snapshotFinder],
  ['source_volid', 'source_volid', volumeFinder],
  ['image', 'imageRef', imageFinder],
];

export const CINDERS_KEYS = ['readonly', 'attached_mode', 'src_backup_id'];

async function driftedSettings(
  { cloud, properties: given, values }: ReadContext<Properties>,
  held: Volume,
): Promise<Document> {
  const metadata = held.metadata as Document;
  const isReadOnly = metadata.readonly === 'True';
  const typeId = (type: unknown): Promise<string> => volumeTypeFinder.find(cloud, String(type));
  const hasOtherName = given.volume_type && given.volume_type !== held.volume_type;
  const isRetyped = hasOtherName && (await typeId(given.volume_type)) !== (await typeId(held.volume_type));
  return {
    ...driftedMap('metadata', values, metadata, CINDERS_KEYS),
    ...(given.size && given.size !== held.size && { size: held.size }),
    ...(isRetyped && { volume_type: held.volume_type }),
    ...(given.read_only !== undefined && given.read_only !== isReadOnly && { read_only: isReadOnly }),
  };
}

const basic = restResource({
  type: 'OS::Cinder::Volume',
  description: 'A disk that outlives servers.',
  api: volumes,
  isWhole: isWholeIn(volumes),
  inventory: lookedUp('volume', volumes),
  foundByName: true,
  effects: {
    delete: dataLoss('Its contents are erased.'),
    update: {
      backup_id: (next) => (next ? dataLoss('Its contents are overwritten from a backup.') : undefined),
      read_only: downtime('It is detached from its servers for a moment.'),
    },
  },
  properties,
  attributes,
  unsent: Object.keys(properties).filter((name) => name !== 'name' && name !== 'description') as (keyof Properties)[],
  envelope: ({ scheduler_hints }) => ({ 'OS-SCH-HNT:scheduler_hints': scheduler_hints }),
  async adjust(fields, { cloud, properties: given, values }, update) {
    const metadata = metadataText(values.get('metadata'));
    if (update) return update.changed.has('metadata') ? { ...fields, metadata } : fields;
    const [source, field, finder] = SOURCES.find(([name]) => given[name]) ?? [];
    return {
      ...fields,
      metadata,
      size: given.size,
      // Cinder refuses an empty zone.
      availability_zone: given.availability_zone || undefined,
      volume_type: given.volume_type || undefined,
      ...(source && { [String(field)]: await finder?.find(cloud, String(given[source])) }),
    };
  },
  drift: async (found, context, document) => ({ ...found, ...(await driftedSettings(context, document as Volume)) }),
  order: ({ properties: { volume_type } }) => ({ after: [settingOf(volume_type)] }),
  usage: ({ size }) => ({ volumes: 1, gigabytes: known(size) ?? 0 }),
  check(context) {
    const { size, backup_id, snapshot_id, source_volid } = context.properties;
    const held = context.previous?.size ?? 0;
    if ((known(size) ?? held) < held)
      context.report.refuse(
        'size',
        `A volume cannot shrink, and this one has ${held} GB.`,
        'Add a smaller one under another name.',
      );
    if (!isSet(backup_id)) atMostOne(context, 'image', 'snapshot_id', 'source_volid');
    if (![size, backup_id, snapshot_id, source_volid].some(mayBeSet)) {
      context.report.error(
        [],
        'A volume needs a "size", unless it is made from a snapshot, a backup or another volume.',
      );
    }
  },
});

async function update(context: Context<Properties>, change: Change<Properties>): Promise<void> {
  const { size, backup_id, volume_type, read_only = false } = context.properties;
  const { changed, previous } = change;
  const disk = new VolumeChanges(context);
  await context.record({ data: { wasMade: true } });
  const held = changed.has('size') ? (await disk.get<Volume>()).size : 0;
  // After an update that grew the volume and then failed, the way back is to leave it larger.
  if (size && size < held && size !== previous.size) {
    throw new Error(`A volume cannot shrink: ${disk.id} has ${held} GB, and the template asks for ${size}.`);
  }
  await basic.update(context, change);
  if (changed.has('volume_type') && volume_type) await disk.retype(volume_type);
  if (changed.has('size') && size) await disk.grow(size);
  if (changed.has('backup_id') && backup_id) await disk.restore(backup_id, previous.backup_id);
  if (changed.has('read_only')) await disk.setReadOnly(read_only);
  await disk.finish();
}

async function growthEffect(context: ReadContext<Properties>): Promise<Effect | undefined> {
  const item = new RestItem(volumes, context.cloud, idOf(context));
  const isDetached = !(await item.service.supports(EXTENDS_IN_USE)) && isSet((await item.read())?.attachments);
  return isDetached ? downtime('This cloud grows only a detached volume, so it is detached for a moment.') : undefined;
}

export const volume: typeof basic = {
  ...basic,
  async create(context) {
    await basic.create(context);
    if (context.properties.read_only) await new VolumeChanges(context).setReadOnly(true);
  },
  update,
  updateEffect(next, change, data, context) {
    const effect = basic.updateEffect?.(next, change, data);
    return context && change.changed.has('size') ? Promise.all([effect, growthEffect(context)]).then(combined) : effect;
  },
  async read(context) {
    const isSecret = hasSecret(context.values.get('metadata') ?? null);
    return withSecrets(await basic.read(context), (member) => isSecret && member === 'metadata');
  },
  handover: AS_MADE,
  /** A volume that may hold data is never replaced for being in a bad state. */
  async usable({ cloud, data, physicalId }) {
    if (physicalId === undefined) return false;
    const item = new RestItem(volumes, cloud, physicalId);
    return data.wasMade ? (await item.read()) !== undefined : item.isUsable();
  },
  async delete(context) {
    await discardUnfinished(context, volumeBackups);
    await basic.delete(context);
  },
  snapshot: async (context): Promise<Snapshot> => ({ backup_id: await snapshotOnce(context, volumeBackups) }),
  deleteSnapshot: ({ cloud }, snapshot) => new RestItem(backups, cloud, (snapshot as Snapshot).backup_id).discard(),
  // A backup outranks the other sources, so they stay and the volume is restored in place.
  restore: (snapshot) => snapshot as Snapshot,
};
