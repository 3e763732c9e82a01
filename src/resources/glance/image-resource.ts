// What the types of image share.
import { createHash } from 'node:crypto';
import {
  type Context,
  type Document,
  downtime,
  type Effect,
  type Infer,
  isUnknown,
  type Props,
  prop,
  type ReadContext,
  type ResourceType,
} from '../../plugin/index.js';
import { isSet } from '../shared/checks.js';
import { effectHandlers, whenOff } from '../shared/effects.js';
import { fieldsOf } from '../shared/fields.js';
import { byUniqueKey, idOf } from '../shared/identity.js';
import { metadataText } from '../shared/metadata.js';
import { driftedFields } from '../shared/observed.js';
import { isWholeIn, RestItem } from '../shared/rest-item.js';
import { images } from './api.js';
import { addMembers, membersOf, patchImage, removeMembersBut, setActive } from './image-changes.js';
import { IMAGE_MEMBER } from './sharing.js';

const UUID = '^([0-9a-fA-F]){8}-([0-9a-fA-F]){4}-([0-9a-fA-F]){4}-([0-9a-fA-F]){4}-([0-9a-fA-F]){12}$';
const AMAZON_FORMATS = ['ami', 'ari', 'aki'];

/** Glance has these only while they are set. */
const optionalFields = {
  architecture: prop.string("The processor's architecture.").updatable(),
  kernel_id: prop.string("For an AMI, its kernel's image.").pattern(UUID).updatable(),
  ramdisk_id: prop.string("For an AMI, its RAM disk's image.").pattern(UUID).updatable(),
  os_distro: prop.string("The operating system's distribution.").updatable(),
  os_version: prop.string("The operating system's version.").updatable(),
};

const plainFields = {
  ...optionalFields,
  name: prop.string('Display name.'),
  id: prop.string('Its UUID. By default, one is made up.'),
  min_disk: prop.integer('The disk that it needs, in GB.').default(0).range({ min: 0 }),
  min_ram: prop.integer('The memory that it needs, in MB.').default(0).range({ min: 0 }),
  protected: prop.boolean('Keeps it from being deleted.').default(false).updatable(),
  disk_format: prop
    .string('The format of the disk.')
    .required()
    .oneOf(...AMAZON_FORMATS, 'vhd', 'vhdx', 'vmdk', 'raw', 'qcow2', 'vdi', 'iso', 'ploop'),
  container_format: prop
    .string('What wraps the disk.')
    .required()
    .oneOf(...AMAZON_FORMATS, 'bare', 'ovf', 'ova', 'docker'),
  owner: prop.string('The project that owns it.').updatable(),
  visibility: prop
    .string('Who sees it.')
    .default('private')
    .oneOf('public', 'private', 'community', 'shared')
    .updatable(),
};

const properties = {
  ...plainFields,
  tags: prop.list('Tags.').updatable(),
  extra_properties: prop.map('More properties of the image.').default({}).updatable(),
  active: prop.boolean('Whether it can be used.').default(true).updatable(),
  members: prop.list('The projects that it is shared with.', prop.string("A project's id.")).updatable(),
};

type Properties = Infer<typeof properties>;
type Image = ReadContext<Properties>;

const itemOf = (context: Image): RestItem => new RestItem(images, context.cloud, idOf(context));
const extrasOf = ({ values }: Image): Document => metadataText(values.get('extra_properties'));
const asSet = (list: unknown = []): string[] => [...new Set((list as unknown[]).map(String))].sort();

/** Glance lets its caller choose the id, so the id is the marker. */
function chosenId({ properties: given, marker }: Image): string {
  const digits = createHash('sha256').update(marker).digest('hex');
  return given.id || digits.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}

function wantedFields(context: Image, include?: (name: string) => boolean): Document {
  return {
    ...fieldsOf(plainFields, context.properties, include),
    tags: asSet(context.properties.tags),
    ...extrasOf(context),
  };
}

const made = byUniqueKey<Properties>({
  describe: ({ id }) => `The image ${id}`,
  look: async (context) => (await new RestItem(images, context.cloud, chosenId(context)).read()) && chosenId(context),
  async send(context) {
    // Protection comes last, or an image that fails to import could not be deleted.
    const fields = { ...wantedFields(context), id: chosenId(context), protected: false };
    return String((await context.cloud.service(images.service).post(images.collection.path, fields)).id);
  },
});

/** The projects that resources of their own share the image with. */
async function membersApart(context: Image): Promise<string[]> {
  const prefix = `${context.physicalId}/`;
  const ids = [...(await context.recordedIds(IMAGE_MEMBER))].filter((id) => id.startsWith(prefix));
  return ids.map((id) => id.slice(prefix.length)).filter((member) => !context.properties.members?.includes(member));
}

const common: Omit<ResourceType<typeof properties>, 'type' | 'description'> = {
  service: images.service,
  properties,
  check({ properties: { container_format, disk_format, members, visibility }, report }) {
    if (
      AMAZON_FORMATS.includes(container_format as string) &&
      !isUnknown(disk_format) &&
      disk_format !== container_format
    )
      report.error('disk_format', `The container format ${String(container_format)} needs the same disk format.`);
    if (isSet(members) && !isUnknown(visibility) && visibility !== 'shared')
      report.error('members', '"members" needs the visibility "shared".');
  },
  find: made.find,
  read: (context) => itemOf(context).read(),
  async update(context, { changed, previous }) {
    const { members = [], active } = context.properties;
    const item = itemOf(context);
    const isChanged = (name: string): boolean => changed.has(name as keyof Properties);
    const fields = wantedFields(context, isChanged);
    const dropped = [...Object.keys(optionalFields).filter(isChanged), ...Object.keys(previous.extra_properties)];
    if (changed.has('members')) await removeMembersBut(item, [...members, ...(await membersApart(context))]);
    await patchImage(
      item,
      fields,
      dropped.filter((name) => !Object.hasOwn(fields, name)),
    );
    await addMembers(item, members);
    if (changed.has('active')) await setActive(item, active);
  },
  async delete(context) {
    if (context.physicalId !== undefined) await itemOf(context).delete(context);
  },
  isWhole: isWholeIn(images),
  usable: async (context) =>
    context.physicalId !== undefined && /^(active|deactivated)$/.test(String((await itemOf(context).read())?.status)),
  async observe(context) {
    const item = itemOf(context);
    const image = await item.read();
    if (!image || item.is('failed', image)) return undefined;
    const [extras, apart] = [extrasOf(context), await membersApart(context)];
    const present = Object.keys(extras).filter((name) => Object.hasOwn(image, name));
    const actual = {
      ...Object.fromEntries(Object.keys(optionalFields).map((name) => [name, null])),
      ...image,
      extra_properties: Object.fromEntries(present.map((name) => [name, image[name]])),
      members: (await membersOf(item, image)).filter((member) => !apart.includes(member)),
      active: image.status !== 'deactivated',
    };
    return driftedFields(properties, { ...context.properties, extra_properties: extras }, actual, () => true);
  },
};

interface ImageType<S extends Props> extends Pick<ResourceType<S>, 'type' | 'description' | 'inventory' | 'check'> {
  /** What deleting it costs. */
  readonly loss: Effect;
  /** The properties that say where its data comes from. */
  readonly source: S;
  /** Gives a queued image its data, and waits until it is active. It may run again. */
  fill(context: Context<Infer<S>>, item: RestItem): Promise<void>;
}

export function imageResource<S extends Props>({
  loss,
  source,
  fill,
  check,
  ...type
}: ImageType<S>): ResourceType<typeof properties> {
  return {
    ...common,
    ...type,
    ...effectHandlers({
      delete: loss,
      update: { active: whenOff(downtime('No server or volume can be made from it.')) },
    }),
    properties: { ...plainFields, ...source, ...properties },
    async check(context) {
      await common.check?.(context);
      await check?.(context as never);
    },
    async create(context) {
      await made.create(context);
      const { members = [], active } = context.properties;
      const item = itemOf(context);
      await fill(context as never, item);
      await addMembers(item, members);
      if (!active) await setActive(item, false);
      if (context.properties.protected) await patchImage(item, { protected: true }, []);
    },
  };
}
