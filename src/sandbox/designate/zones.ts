// Zones and record sets. No name server answers for them.

import { Collection, type CollectionSpec, type Owned } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { commonDialect, type Dialect } from '../core/dialect.js';
import { takeFailure } from '../core/failures.js';
import { badRequest, conflict, notFound } from '../core/fault.js';
import { choice, integer, list, map, matching, readOnly, text } from '../core/fields.js';
import { isoMicroseconds } from '../core/values.js';

export const designateDialect: Dialect = {
  ...commonDialect,
  updateMethod: 'PATCH',
  createdStatus: 202,
  pageSize: 20,
  stamp: (before) => ({
    created_at: before?.created_at ?? isoMicroseconds(),
    updated_at: before ? isoMicroseconds() : null,
  }),
  pageLinks: ({ url }, _plural, next) => ({ links: { self: url.href, next: next?.href } }),
  faultReply: ({ status, message, type = 'invalid_object' }) => ({ status, body: { code: status, type, message } }),
  missing: (title) => notFound(`Could not find ${title}`, `${title.toLowerCase()}_not_found`),
};

const dueTime = (context: Context): number => Date.now() + (context.settings.delays.dns ?? 0);

/** Each change is pending until the name servers would have it. */
function published(spec: Omit<CollectionSpec<Owned>, 'kind'>): Collection<Owned> {
  function publish(context: Context, doc: Owned, action: string): void {
    Object.assign(doc, { status: 'PENDING', action });
    const outcome = takeFailure(context, spec.singular) ? { status: 'ERROR' } : { status: 'ACTIVE', action: 'NONE' };
    collection.schedule(context, doc, dueTime(context), outcome);
  }
  const collection: Collection<Owned> = new Collection<Owned>({
    ...spec,
    kind: `${spec.singular}s`,
    bare: true,
    fields: {
      name: matching((name) => /^([\w*-]{1,63}\.)+$/.test(name), 'a domain name with a final dot')
        .required()
        .fixed(),
      description: text(160).default(null),
      status: readOnly(),
      ...spec.fields,
    },
    creating(context, doc) {
      spec.creating?.(context, doc);
      publish(context, doc, 'CREATE');
    },
    updating(context, doc, before, changes) {
      spec.updating?.(context, doc, before, changes);
      publish(context, doc, 'UPDATE');
    },
    deleting(context, doc) {
      collection.transition(context, doc, 'dns', { status: 'PENDING', action: 'DELETE' }, null);
      return true;
    },
  });
  return collection;
}

export const zones: Collection<Owned> = published({
  dialect: designateDialect,
  singular: 'zone',
  title: 'Zone',
  fields: {
    email: matching((email) => /^[^@\s]+@[^@\s]+$/.test(email), 'an email address'),
    ttl: integer().default(3600),
    type: choice('PRIMARY', 'SECONDARY').default('PRIMARY').fixed(),
    masters: list(text()).default([]),
    attributes: map(text()).default({}).fixed(),
    serial: readOnly(),
  },
  creating(context, zone) {
    if (zones.first(context, { name: zone.name })) throw conflict('Duplicate Zone', 'duplicate_zone');
    if (zone.type === 'PRIMARY' && !zone.email) throw badRequest("'email' is a required property");
    zone.serial = Math.floor(Date.now() / 1000);
  },
  updating(_context, zone) {
    zone.serial = Number(zone.serial) + 1;
  },
  removed: (context, { id }) => recordSets.removeAll(context, { zone_id: id }),
});

export const recordSets: Collection<Owned> = published({
  dialect: { ...designateDialect, updateMethod: 'PUT' },
  path: '/zones/:zone_id/recordsets',
  parent: { field: 'zone_id', collection: () => zones },
  singular: 'recordset',
  title: 'RecordSet',
  fields: {
    type: text(10, 1).required().fixed(),
    records: list(text(65_535, 1)).required(),
    ttl: integer().default(null),
  },
  creating(context, set) {
    const { name, type, zone_id } = set;
    set.zone_name = zones.get(context, String(zone_id)).name;
    if (!`.${name}`.endsWith(`.${set.zone_name}`))
      throw badRequest("RecordSet is not contained within it's parent zone", 'invalid_recordset_location');
    if (recordSets.first(context, { name, type, zone_id }))
      throw conflict('Duplicate RecordSet', 'duplicate_recordset');
  },
});
