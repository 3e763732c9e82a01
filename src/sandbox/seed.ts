// What the sandbox starts with, and what a user adds to make it resemble their own cloud.

import type { Collection } from './core/collection.js';
import { type Context, elevated } from './core/context.js';
import { Fault } from './core/fault.js';
import { BadValue, list, map, shape } from './core/fields.js';
import { type Amounts, EVERY_PROJECT } from './core/quotas.js';
import type { Doc, Json } from './core/store.js';
import { omit } from './core/values.js';
import { seedImage } from './glance/images.js';
import { addToCatalog } from './keystone/catalog.js';
import { projectNamed } from './keystone/directory.js';
import { isCidr, normalCidr, versionOf } from './neutron/ip.js';
import { networks } from './neutron/networks.js';
import { subnets } from './neutron/subnets.js';
import { seedFlavor } from './nova/flavors.js';
import { services } from './services.js';

/** Members other than those named are the service's own, as in its create call. */
interface Item extends Json {
  name: string;
  id?: string;
}

export interface SandboxSeed {
  images?: Item[];
  flavors?: (Item & { vcpus: number; ram: number; disk: number })[];
  networks?: (Item & { external?: boolean; subnets?: (Json & { cidr: string })[] })[];
  /** By service (`compute`, `network`, `volume`), then by the quota's name there. */
  quotas?: Record<string, Amounts>;
}

export class SeedError extends Error {}

const items = list(map()).default([]);
const seedShape = shape({ images: items, flavors: items, networks: items, quotas: map(map()).default({}) });

const asOwner = (context: Context, project: string): Context => elevated(context, projectNamed(context, project).id);

/** Each service is seeded once for a file, so what a user deleted stays deleted, and a new service joins an old file. */
export function seedServices(context: Context): void {
  for (const service of services) {
    if (context.store.get('seeded', service.type)) continue;
    service.seed?.(service.type === 'identity' ? context : asOwner(context, 'admin'));
    addToCatalog(context, service);
    context.store.put('seeded', { id: service.type });
  }
}

function at<T>(place: string, step: () => T): T {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof Fault || error instanceof BadValue)) throw error;
    throw new SeedError(`The sandbox's seed is wrong at ${place}: ${error.message}`);
  }
}

/** Makes the thing, or brings its updatable members up to date. */
function ensure(context: Context, collection: Collection, key: Json, { id, ...input }: Json): Doc {
  const found = typeof id === 'string' ? collection.peek(context, id) : collection.first(context, key);
  if (!found) return collection.create(context, input, typeof id === 'string' ? { id } : {});
  const changed = Object.entries(input).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(found[name]),
  );
  return changed.length ? collection.update(context, found, Object.fromEntries(changed)) : found;
}

function seedNetwork(context: Context, item: Json, place: string): void {
  const external = item.external ?? item['router:external'] ?? false;
  const owner = asOwner(context, external ? 'admin' : 'demo');
  const input = { ...omit(item, 'external', 'subnets'), 'router:external': external };
  const network = ensure(owner, networks, { name: item.name, project_id: owner.caller.projectId }, input);
  for (const [index, subnet] of (items.read(item.subnets ?? []) as Json[]).entries()) {
    const cidr = String(subnet.cidr);
    const key = { network_id: network.id, cidr: isCidr(cidr) ? normalCidr(cidr) : cidr };
    const ip_version = versionOf(cidr);
    at(`${place}.subnets[${index}]`, () => ensure(owner, subnets, key, { ip_version, ...subnet, ...key }));
  }
}

function seedQuotas(context: Context, name: string, limits: Amounts): void {
  const all = services.flatMap((service) => service.quotas ?? []);
  const quotas = all.find(({ service }) => service === name);
  if (!quotas) throw new BadValue(`the services with quotas are ${all.map(({ service }) => service).join(', ')}`);
  quotas.set(context, EVERY_PROJECT, shape(quotas.fields(context)).read(limits) as Amounts);
}

export function applySeed(context: Context, given: SandboxSeed): void {
  const seed = at('its top', () => seedShape.read(given)) as Required<SandboxSeed>;
  const admin = asOwner(context, 'admin');
  const seeders = { images: seedImage, flavors: seedFlavor, networks: seedNetwork };
  for (const section of ['images', 'flavors', 'networks'] as const) {
    for (const [index, item] of seed[section].entries()) {
      const place = `${section}[${index}]`;
      at(place, () => {
        if (typeof item.name !== 'string') throw new BadValue('it needs a name');
        seeders[section](admin, item, place);
      });
    }
  }
  for (const [name, limits] of Object.entries(seed.quotas)) at(`quotas.${name}`, () => seedQuotas(admin, name, limits));
}
