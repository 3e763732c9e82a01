// Volume types, with their access lists and encryption.

import { randomUUID } from 'node:crypto';
import { Collection } from '../core/collection.js';
import { accepted, type Context, isTrue, ok, param, type Route, route } from '../core/context.js';
import { commonDialect as dialect } from '../core/dialect.js';
import { badRequest, conflict, notFound } from '../core/fault.js';
import { choice, flag, integer, map, readOnly, text } from '../core/fields.js';
import { member, readBody, readForm } from '../core/form.js';
import { actionRoute, mapRoutes } from '../core/rest.js';
import type { Doc, Json } from '../core/store.js';
import { volumes } from './volumes.js';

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

function requireUnused(context: Context, { id }: VolumeType): void {
  if (volumes.first(context, { volume_type_id: id }))
    throw badRequest(`Volume Type ${id} is in use: volumes are present with the type.`);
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
  deleting(context, type) {
    if (type.name === DEFAULT_TYPE)
      throw badRequest(`The volume type ${type.id} is the default volume type and cannot be deleted.`);
    requireUnused(context, type);
  },
  view: (_context, type) => ({ [PUBLIC]: type.is_public }),
});

export function typeNamed(context: Context, nameOrId: string): VolumeType {
  const type = volumeTypes.peek(context, nameOrId) ?? volumeTypes.first(context, { name: nameOrId });
  if (!type || !volumeTypes.canSee(context, type))
    throw notFound(`Volume type with name ${nameOrId} could not be found.`);
  return type;
}

function setAccess(context: Context, type: VolumeType, key: string): void {
  const project = String(readBody(context, dialect, key, { project: text().required() }).project);
  const held = new Set(type._project_ids);
  if (type.is_public)
    throw badRequest('Invalid volume type: Type access modification is not applicable to public volume type.');
  if (key === 'removeProjectAccess') {
    if (!held.delete(project)) throw notFound(`Volume type access not found for ${type.id} / ${project} combination.`);
  } else if (held.has(project))
    throw conflict(`Volume type access for ${type.id} / ${project} combination already exists.`);
  else held.add(project);
  volumeTypes.save(context, type, { _project_ids: [...held] });
}

const encryptionFields = {
  provider: text().required(),
  control_location: choice('front-end', 'back-end').default('front-end'),
  cipher: text().default(null),
  key_size: integer().default(null),
};

function encrypted(context: Context, exists: boolean): VolumeType {
  const type = volumeTypes.own(context);
  requireUnused(context, type);
  if (exists && !type._encryption) throw notFound(`Volume type encryption for type ${type.id} does not exist.`);
  if (!exists && type._encryption) throw badRequest(`Volume type encryption for type ${type.id} already exists.`);
  return type;
}

const encryptionRoutes: Route[] = [
  route('GET', '/types/:id/encryption', (context) => ok(volumeTypes.own(context)._encryption ?? {})),
  route('POST', '/types/:id/encryption', (context) => {
    const type = encrypted(context, false);
    const encryption = {
      ...readBody(context, dialect, 'encryption', encryptionFields),
      volume_type_id: type.id,
      encryption_id: randomUUID(),
    };
    volumeTypes.save(context, type, { _encryption: encryption });
    return ok({ encryption });
  }),
  route('PUT', '/types/:id/encryption/:key', (context) => {
    const type = encrypted(context, true);
    const encryption = readForm(
      context,
      { dialect, singular: 'encryption', fields: encryptionFields },
      member(context.body, 'encryption'),
      'update',
    );
    volumeTypes.save(context, type, { _encryption: { ...type._encryption, ...encryption } });
    return ok({ encryption });
  }),
  route('DELETE', '/types/:id/encryption/:key', (context) => {
    volumeTypes.save(context, encrypted(context, true), { _encryption: undefined });
    return accepted();
  }),
];

export const typeRoutes: Route[] = [
  route('GET', '/types/default', (context) => ok(volumeTypes.wrap(context, typeNamed(context, DEFAULT_TYPE)))),
  route('GET', '/types/:id/os-volume-type-access', (context) => {
    const type = volumeTypes.own(context);
    if (type.is_public) throw notFound('Access list not available for public volume types.');
    return ok({
      volume_type_access: (type._project_ids ?? []).map((project_id) => ({
        volume_type_id: param(context),
        project_id,
      })),
    });
  }),
  actionRoute(volumeTypes, {
    addProjectAccess: (context, type) => setAccess(context, type, 'addProjectAccess'),
    removeProjectAccess: (context, type) => setAccess(context, type, 'removeProjectAccess'),
  }),
  ...mapRoutes(volumeTypes, { field: 'extra_specs', deletedStatus: 202 }),
  ...encryptionRoutes,
];
