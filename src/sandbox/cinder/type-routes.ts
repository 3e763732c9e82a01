// Volume types' access lists, extra specs and encryption.

import { randomUUID } from 'node:crypto';
import { accepted, type Context, ok, param, type Route, route } from '../core/context.js';
import { commonDialect } from '../core/dialect.js';
import { badRequest, conflict, notFound } from '../core/fault.js';
import { choice, integer, text } from '../core/fields.js';
import { member, readBody, readForm } from '../core/form.js';
import { actionRoute, mapRoutes } from '../core/rest.js';
import { requireUnused } from './relations.js';
import { DEFAULT_TYPE, typeNamed, type VolumeType, volumeTypes } from './types.js';

function setAccess(context: Context, type: VolumeType, key: string): void {
  const project = String(readBody(context, commonDialect, key, { project: text().required() }).project);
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
      ...readBody(context, commonDialect, 'encryption', encryptionFields),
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
      { dialect: commonDialect, singular: 'encryption', fields: encryptionFields },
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
