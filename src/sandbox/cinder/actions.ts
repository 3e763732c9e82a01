import { accepted, type Context, ok } from '../core/context.js';
import { requireAdmin } from '../core/dialect.js';
import { badRequest } from '../core/fault.js';
import { anything, choice, flag, integer, map, text } from '../core/fields.js';
import { readBody } from '../core/form.js';
import type { Action } from '../core/rest.js';
import type { Json } from '../core/store.js';
import { omit, pick } from '../core/values.js';
import { createFilledImage } from '../glance/images.js';
import { snapshots } from './copies.js';
import { cinderDialect, cinderQuotas } from './dialect.js';
import { requireStatus, setType, type Volume, volumes } from './volumes.js';

function extend(context: Context, volume: Volume): void {
  const { new_size: size } = readBody<{ new_size: number }>(context, cinderDialect, 'os-extend', {
    new_size: integer(1).required(),
  });
  requireStatus(volume, 'available', ...(context.version >= 42 ? ['in-use'] : []));
  if (size <= volume.size) {
    throw badRequest(
      `Invalid input received: New size for extend must be greater than current size. (current: ${volume.size}, extended: ${size}).`,
    );
  }
  cinderQuotas.check(context, volume.project_id, 'per_volume_gigabytes', size);
  volumes.transition(
    context,
    volume,
    'volume',
    { status: 'extending', _new_size: size },
    { status: volume.status, size },
  );
}

function retype(context: Context, volume: Volume): void {
  const fields = { new_type: text().required(), migration_policy: choice('never', 'on-demand').nullable() };
  const { new_type } = readBody<{ new_type: string }>(context, cinderDialect, 'os-retype', fields);
  requireStatus(volume, 'available', 'in-use');
  const { volume_type_id, status } = volume;
  setType(context, volume, new_type);
  if (volume.volume_type_id === volume_type_id)
    throw badRequest(`Invalid input received: New volume_type must be different from original: ${new_type}.`);
  volumes.transition(context, volume, 'volume', { status: 'retyping' }, { status });
}

function setImageMetadata(context: Context, volume: Volume, metadata: Json): Json {
  return { metadata: volumes.save(context, volume, { volume_image_metadata: metadata }).volume_image_metadata };
}

export const volumeActions: Readonly<Record<string, Action<Volume>>> = {
  'os-extend': extend,
  'os-retype': retype,
  'os-update_readonly_flag'(context, volume) {
    const { readonly } = readBody(context, cinderDialect, 'os-update_readonly_flag', { readonly: flag().required() });
    requireStatus(volume, 'available');
    volumes.save(context, volume, { _readonly: readonly ? 'True' : 'False' });
  },
  'os-set_bootable'(context, volume) {
    volumes.save(context, volume, readBody(context, cinderDialect, 'os-set_bootable', { bootable: flag().required() }));
    return { status: 200 };
  },
  'os-set_image_metadata'(context, volume) {
    const { metadata } = readBody<{ metadata: Json }>(context, cinderDialect, 'os-set_image_metadata', {
      metadata: map(text()).required(),
    });
    return ok(setImageMetadata(context, volume, { ...volume.volume_image_metadata, ...metadata }));
  },
  'os-unset_image_metadata'(context, volume) {
    const { key } = readBody(context, cinderDialect, 'os-unset_image_metadata', { key: text().required() });
    setImageMetadata(context, volume, omit(volume.volume_image_metadata ?? {}, String(key)));
    return { status: 200 };
  },
  'os-show_image_metadata': (_context, volume) => ok({ metadata: volume.volume_image_metadata ?? {} }),
  'os-volume_upload_image'(context, volume) {
    const fields = {
      image_name: text().required(),
      force: flag(),
      disk_format: text(),
      container_format: text(),
      visibility: text(),
      protected: flag(),
    };
    const given = readBody(context, cinderDialect, 'os-volume_upload_image', fields);
    requireStatus(volume, 'available', ...(given.force ? ['in-use'] : []));
    const image = createFilledImage(context, { name: given.image_name, ...omit(given, 'image_name', 'force') });
    const about = {
      ...pick(volume, 'id', 'size', 'status', 'volume_type'),
      ...pick(image, 'disk_format', 'container_format'),
    };
    return accepted({ 'os-volume_upload_image': { ...about, image_id: image.id, image_name: image.name } });
  },
  'os-reset_status'(context, volume) {
    requireAdmin(context, cinderDialect, 'reset_status', 'volume');
    const given = readBody(context, cinderDialect, 'os-reset_status', {
      status: text(),
      attach_status: anything(),
      migration_status: anything(),
    });
    volumes.save(context, volume, {
      ...pick(given, 'status'),
      ...(given.attach_status === 'detached' && { attachments: [] }),
    });
  },
  'os-force_delete'(context, volume) {
    requireAdmin(context, cinderDialect, 'force_delete', 'volume');
    snapshots.removeAll(context, { volume_id: volume.id });
    volumes.remove(context, volume);
  },
};
