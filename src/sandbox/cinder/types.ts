// Volume types.

import { Collection } from '../core/collection.js';
import { type Context, isTrue } from '../core/context.js';
import { commonDialect as dialect } from '../core/dialect.js';
import { badRequest, conflict, notFound } from '../core/fault.js';
import { flag, map, readOnly, text } from '../core/fields.js';
import type { Doc, Json } from '../core/store.js';

export interface VolumeType extends Doc {
  name: string;
  is_public: boolean;
  extra_specs: Json;
  qos_specs_id: string | null;
  _project_ids?: string[];
  _encryption?: Json;
}

export const DEFAULT_TYPE = '__DEFAULT__';
const PUBLIC = 'os-volume-type-access:is_public';

function checkType(context: Context, type: VolumeType): void {
  type.is_public = Boolean(type[PUBLIC] ?? type.is_public);
  type[PUBLIC] = undefined;
  if (volumeTypes.find(context, { name: type.name }).some(({ id }) => id !== type.id))
    throw conflict(`Volume Type ${type.name} already exists.`);
}

export const volumeTypes: Collection<VolumeType> = new Collection<VolumeType>({
  dialect,
  kind: 'volume_types',
  path: '/types',
  singular: 'volume_type',
  title: 'Volume type',
  access: 'public',
  fields: {
    name: text(255, 1).required(),
    description: text().default(null),
    is_public: flag().default(true),
    [PUBLIC]: flag().fixed(),
    extra_specs: map(text()).default({}).fixed(),
    qos_specs_id: readOnly(null).adminOnly(),
  },
  filters: { is_public: (_context, type, [value = '']) => /^none$/i.test(value) || type.is_public === isTrue(value) },
  visible: ({ caller }, type) => type.is_public || Boolean(type._project_ids?.includes(caller.projectId)),
  creating: checkType,
  updating: checkType,
  deleting(_context, type) {
    if (type.name === DEFAULT_TYPE)
      throw badRequest(`The volume type ${type.id} is the default volume type and cannot be deleted.`);
  },
  view: (_context, type) => ({ [PUBLIC]: type.is_public }),
});

export function typeNamed(context: Context, nameOrId: string): VolumeType {
  const type = volumeTypes.peek(context, nameOrId) ?? volumeTypes.first(context, { name: nameOrId });
  if (!type || !volumeTypes.canSee(context, type))
    throw notFound(`Volume type with name ${nameOrId} could not be found.`);
  return type;
}
