// Regions, services and endpoints.

import type { Collection } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { asInput, conflict, forbidden } from '../core/fault.js';
import { choice, flag, matching, text } from '../core/fields.js';
import type { Service } from '../core/service.js';
import type { Doc, Json } from '../core/store.js';
import { pick } from '../core/values.js';
import { keystoneCollection } from './dialect.js';

interface Endpoint extends Doc {
  service_id: string;
  region_id: string | null;
  /** The sandbox's own are paths, since its address differs between processes. */
  url: string;
}

export const REGION = 'RegionOne';
const INTERFACES = ['public', 'internal', 'admin'];

export const regions: Collection = keystoneCollection({
  singular: 'region',
  access: 'public',
  fields: { id: text(255, 1), description: text().default('').nullable(), parent_region_id: text().default(null) },
  creating(context, region) {
    if (regions.peek(context, region.id))
      throw conflict(`Conflict occurred attempting to store region - Duplicate ID, ${region.id}.`);
    if (region.parent_region_id) regions.get(context, String(region.parent_region_id));
  },
  deleting(context, { id }) {
    if (endpoints.first(context, { region_id: id })) {
      throw forbidden(`Unable to delete region ${id} because it or its child regions have associated endpoints.`);
    }
    for (const child of regions.find(context, { parent_region_id: id })) regions.delete(context, child);
  },
});

export const catalogServices: Collection = keystoneCollection({
  singular: 'service',
  fields: { type: text(255, 1).required(), name: text().default(''), enabled: flag().default(true) },
  removed: (context, { id }) => endpoints.removeAll(context, { service_id: id }),
});

function checkEndpoint(context: Context, endpoint: Endpoint): void {
  asInput(() => catalogServices.get(context, endpoint.service_id));
  // The older `region` makes a region that does not exist yet.
  if (typeof endpoint.region === 'string') {
    endpoint.region_id = (
      regions.peek(context, endpoint.region) ?? regions.create(context, { id: endpoint.region })
    ).id;
  }
  endpoint.region = undefined;
  asInput(() => endpoint.region_id && regions.get(context, endpoint.region_id));
}

const urlOf = (context: Context, { url }: Endpoint): string => (url.startsWith('/') ? context.url.origin + url : url);

export const endpoints: Collection<Endpoint> = keystoneCollection<Endpoint>({
  singular: 'endpoint',
  fields: {
    service_id: text().required(),
    interface: choice(...INTERFACES).required(),
    url: matching((url) => /^[a-z][a-z0-9+.-]*:.+/i.test(url), 'a URL').required(),
    region_id: text().default(null),
    enabled: flag().default(true),
  },
  creating: checkEndpoint,
  updating: checkEndpoint,
  view: (context, endpoint) => ({ url: urlOf(context, endpoint), region: endpoint.region_id }),
});

export function addToCatalog(context: Context, { type, name, prefix, endpoint }: Service): void {
  const { id } = catalogServices.create(context, { type, name });
  for (const kind of INTERFACES) {
    const input = { service_id: id, interface: kind, region: REGION, url: context.url.href };
    endpoints.create(context, input, { url: prefix + endpoint });
  }
}

export function catalogFor(context: Context, projectId = ''): Json[] {
  const needsProject = /[%$]\((project|tenant)_id\)s/g;
  return catalogServices.find(context, { enabled: true }).map((service) => ({
    ...pick(service, 'id', 'type', 'name'),
    endpoints: endpoints
      .find(context, { service_id: service.id, enabled: true })
      .filter(({ url }) => projectId || !url.match(needsProject))
      .map((endpoint) => ({
        ...pick(endpoint, 'id', 'interface', 'region_id'),
        region: endpoint.region_id,
        url: urlOf(context, endpoint).replace(needsProject, projectId),
      })),
  }));
}
