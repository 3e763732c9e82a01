// Images. Their data is measured and hashed, not kept.

import { createHash } from 'node:crypto';
import { Collection, type Owned } from '../core/collection.js';
import { type Context, isTrue } from '../core/context.js';
import { conflict, forbidden } from '../core/fault.js';
import { choice, fieldNamed, flag, integer, list, matching, readOnly, text } from '../core/fields.js';
import type { Json } from '../core/store.js';
import { isUuid, omit, unique } from '../core/values.js';
import { glanceDialect } from './dialect.js';
import { members } from './members.js';

export interface Image extends Owned {
  name: string | null;
  status: string;
  visibility: string;
  owner?: string;
  tags: string[];
  min_ram: number;
  min_disk: number;
  size: number | null;
}

const membership = (context: Context, image: Image): Json | undefined =>
  image.visibility === 'shared' ? members.peek(context, `${image.id}/${context.caller.projectId}`) : undefined;

function check(context: Context, image: Image, before?: Image): void {
  const { admin, projectId } = context.caller;
  if (image.visibility === 'public' && before?.visibility !== 'public' && !admin)
    throw glanceDialect.forbidden('publicize', 'image');
  image.owner ??= image.project_id;
  if (image.owner !== projectId && !admin)
    throw forbidden(`You are not permitted to create images owned by '${image.owner}'.`);
  image.project_id = image.owner;
  image.tags = unique(image.tags);
  for (const [name, value] of Object.entries(image)) {
    if (!fieldNamed(images.spec.fields, name) && typeof value !== 'string')
      throw glanceDialect.badField(name, `${JSON.stringify(value)} is not of type 'string'`);
  }
}

function listed(context: Context, image: Image): boolean {
  const query = context.url.searchParams;
  if (image.os_hidden !== isTrue(query.get('os_hidden'))) return false;
  if (images.isOwner(context, image) || image.visibility === 'public') return true;
  if (image.visibility === 'community') return query.has('visibility');
  const wanted = query.get('member_status') ?? 'accepted';
  return context.caller.admin || wanted === 'all' || membership(context, image)?.status === wanted;
}

export const images: Collection<Image> = new Collection<Image>({
  dialect: glanceDialect,
  kind: 'images',
  singular: 'image',
  title: 'image',
  bare: true,
  extensible: true,
  fields: {
    id: matching(isUuid, 'a UUID').fixed(),
    name: text().default(null),
    disk_format: choice('ami', 'ari', 'aki', 'vhd', 'vhdx', 'vmdk', 'raw', 'qcow2', 'vdi', 'iso', 'ploop').default(
      null,
    ),
    container_format: choice('ami', 'ari', 'aki', 'bare', 'ovf', 'ova', 'docker', 'compressed').default(null),
    visibility: choice('public', 'private', 'shared', 'community').default('shared'),
    protected: flag().default(false),
    os_hidden: flag().default(false),
    min_ram: integer().default(0),
    min_disk: integer().default(0),
    owner: text().nullable(),
    tags: list(text()).default([]),
    status: readOnly('queued'),
    ...Object.fromEntries(
      ['size', 'virtual_size', 'checksum', 'os_hash_algo', 'os_hash_value'].map((name) => [name, readOnly(null)]),
    ),
    ...Object.fromEntries(['created_at', 'updated_at', 'self', 'file', 'schema'].map((name) => [name, readOnly()])),
    project_id: readOnly().hidden(),
  },
  filters: {
    id: (_context, { id }, [value = '']) => value.replace(/^in:/, '').split(',').includes(id),
    tag: (_context, { tags }, wanted) => wanted.every((tag) => tags.includes(tag)),
    visibility: (_context, { visibility }, [value]) => value === 'all' || value === visibility,
    size_min: (_context, { size }, [value]) => Number(size) >= Number(value),
    size_max: (_context, { size }, [value]) => Number(size) <= Number(value),
    // `listed` applies these, since they have defaults.
    member_status: () => true,
    os_hidden: () => true,
  },
  visible: (context, image) =>
    ['public', 'community'].includes(image.visibility) || membership(context, image) !== undefined,
  listed,
  creating(context, image) {
    if (images.peek(context, image.id)) throw conflict(`Image with identifier ${image.id} already exists!`);
    check(context, image);
  },
  updating(context, image, before) {
    check(context, image, before);
    const changed = ['disk_format', 'container_format'].find((name) => image[name] !== before[name]);
    if (changed && image.status !== 'queued')
      throw forbidden(`Attribute ${changed} can be only replaced for a queued image.`);
  },
  deleting(_context, image) {
    if (image.protected) throw forbidden(`Image ${image.id} is protected and cannot be deleted.`);
  },
  removed: (context, { id }) => members.removeAll(context, { image_id: id }),
  view: (_context, { id }) => ({
    self: `/v2/images/${id}`,
    file: `/v2/images/${id}/file`,
    schema: '/v2/schemas/image',
  }),
});

export function measure(data: Buffer): Partial<Image> {
  const hash = (algorithm: string): string => createHash(algorithm).update(data).digest('hex');
  return {
    size: data.length,
    virtual_size: data.length,
    checksum: hash('md5'),
    os_hash_algo: 'sha512',
    os_hash_value: hash('sha512'),
  };
}

/** Stands for data that the sandbox never sees. */
export const placeholderData = (): Partial<Image> => measure(Buffer.alloc(1024));

/** An image that another service, or a seed, makes whole. */
export function createFilledImage(context: Context, input: Json): Image {
  const image = images.create(context, { disk_format: 'raw', container_format: 'bare', ...input }, placeholderData());
  images.transition(context, image, 'image', { status: 'saving' }, { status: 'active' });
  return image;
}

export function seedImage(context: Context, item: Json): void {
  const found = item.id
    ? images.peek(context, String(item.id))
    : images.first(context, { name: item.name, project_id: context.caller.projectId });
  if (found) images.update(context, found, omit(item, 'id'));
  else
    createFilledImage({ ...context, settings: { ...context.settings, delays: {} } }, { visibility: 'public', ...item });
}
