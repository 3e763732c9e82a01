// What an administrator offers: flavors and availability zones, and the profile behind each.

import { Collection } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { conflict } from '../core/fault.js';
import { choice, flag, text } from '../core/fields.js';
import type { Doc, Json } from '../core/store.js';
import { octaviaDialect } from './dialect.js';

export const PROVIDERS = ['amphora', 'octavia'];

const dialect = { ...octaviaDialect, stamp: () => ({}) };
const name = text().required();

export function requireUnused(context: Context, doc: Doc, users: Collection, where: Json): void {
  if (users.first(context, where)) throw conflict(`${doc.name} ${doc.id} is in use and cannot be modified.`);
}

function requireFreeName(context: Context, collection: Collection, doc: Doc): void {
  if (collection.find(context, { name: doc.name }).some(({ id }) => id !== doc.id))
    throw conflict(`A ${collection.spec.singular} of ${doc.name} already exists.`);
}

function profiles(subject: string, singular: string, users: () => Collection): Collection {
  const unused = (context: Context, doc: Doc): void =>
    requireUnused(context, doc, users(), { [`${subject}_profile_id`]: doc.id });
  return new Collection<Doc>({
    dialect,
    kind: `${singular}s`,
    path: `/${singular.replaceAll('_', '')}s`,
    singular,
    title: 'Profile',
    access: 'admin',
    fields: { name, provider_name: choice(...PROVIDERS).required(), [`${subject}_data`]: text(4096).required() },
    updating(context, doc, _before, changes) {
      if (Object.keys(changes).some((field) => field !== 'name')) unused(context, doc);
    },
    deleting: unused,
  });
}

export const flavorProfiles = profiles('flavor', 'flavorprofile', () => flavors);
export const zoneProfiles = profiles('availability_zone', 'availability_zone_profile', () => zones);

const offered = { description: text().default(null), enabled: flag().default(true) };

export const flavors: Collection = new Collection<Doc>({
  dialect,
  kind: 'loadbalancer_flavors',
  plural: 'flavors',
  singular: 'flavor',
  title: 'Flavor',
  access: 'public',
  fields: { ...offered, name, flavor_profile_id: text().required().fixed() },
  creating(context, flavor) {
    flavorProfiles.get(context, String(flavor.flavor_profile_id));
    requireFreeName(context, flavors, flavor);
  },
  updating: (context, flavor) => requireFreeName(context, flavors, flavor),
});

export const zones: Collection = new Collection<Doc>({
  dialect,
  kind: 'loadbalancer_zones',
  plural: 'availability_zones',
  path: '/availabilityzones',
  singular: 'availability_zone',
  title: 'Availability Zone',
  access: 'public',
  fields: { ...offered, name: name.fixed(), availability_zone_profile_id: text().required().fixed() },
  creating(context, zone) {
    zoneProfiles.get(context, String(zone.availability_zone_profile_id));
    requireFreeName(context, zones, zone);
    zone.id = String(zone.name);
  },
  view: () => ({ id: undefined }),
});
