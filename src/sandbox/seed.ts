// What the sandbox starts with, and what a user adds to make it resemble their own cloud.

import type { Collection } from './core/collection.js';
import { type Context, elevated } from './core/context.js';
import { Fault } from './core/fault.js';
import { BadValue, list, map, shape, text } from './core/fields.js';
import { type Amounts, EVERY_PROJECT } from './core/quotas.js';
import type { Service } from './core/service.js';
import type { Doc, Json } from './core/store.js';
import { isJson, omit } from './core/values.js';
import { images, seedImage } from './glance/images.js';
import { addToCatalog } from './keystone/catalog.js';
import { projectNamed } from './keystone/directory.js';
import { isCidr, normalCidr, versionOf } from './neutron/ip.js';
import { networks } from './neutron/networks.js';
import { ports } from './neutron/ports.js';
import { addInterface } from './neutron/router-actions.js';
import { routers } from './neutron/routers.js';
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
  networks?: (Item & { external?: boolean; gateway?: string; subnets?: (Json & { cidr: string })[] })[];
  /** By service (`compute`, `network`, `volume`), then by the quota's name there. */
  quotas?: Record<string, Amounts>;
}

export class SeedError extends Error {}

const items = list(map()).default([]);
const seedShape = shape({ images: items, flavors: items, networks: items, quotas: map(map()).default({}) });

const asOwner = (context: Context, project: string): Context => elevated(context, projectNamed(context, project).id);

/** Each service is seeded once for a file, so what a user deleted stays deleted, and a new service joins an old file. */
function seedService(context: Context, service: Service): void {
  if (context.store.get('seeded', service.type)) return;
  service.seed?.(service.type === 'identity' ? context : asOwner(context, 'admin'));
  addToCatalogOnce(context, service);
  context.store.put('seeded', { id: service.type });
}

function addToCatalogOnce(context: Context, service: Service): void {
  if (context.store.get('seeded', service.type) ?? context.store.get('listed', service.type)) return;
  addToCatalog(context, service);
  context.store.put('listed', { id: service.type });
}

/** What a login needs: the users and the catalog. */
export function seedIdentity(context: Context): void {
  for (const service of services) (service.type === 'identity' ? seedService : addToCatalogOnce)(context, service);
}

export function seedServices(context: Context): void {
  for (const service of services) seedService(context, service);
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
function ensure(context: Context, collection: Collection, key: Json, { id, tags, ...input }: Json): Doc {
  const tagged = (doc: Doc): Doc => (tags ? collection.save(context, doc, { tags: list(text()).read(tags) }) : doc);
  const found = typeof id === 'string' ? collection.peek(context, id) : collection.first(context, key);
  if (!found) return tagged(collection.create(context, input, typeof id === 'string' ? { id } : {}));
  const changed = Object.entries(input).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(found[name]),
  );
  return tagged(changed.length ? collection.update(context, found, Object.fromEntries(changed)) : found);
}

function seedNetwork(context: Context, item: Json, place: string): void {
  const external = item.external ?? item['router:external'] ?? false;
  const owner = asOwner(context, external ? 'admin' : 'demo');
  const input = { ...omit(item, 'external', 'gateway', 'subnets'), 'router:external': external };
  const network = ensure(owner, networks, { name: item.name, project_id: owner.caller.projectId }, input);
  for (const [index, subnet] of (items.read(item.subnets ?? []) as Json[]).entries()) {
    const cidr = String(subnet.cidr);
    const key = { network_id: network.id, cidr: isCidr(cidr) ? normalCidr(cidr) : cidr };
    const ip_version = versionOf(cidr);
    at(`${place}.subnets[${index}]`, () => ensure(owner, subnets, key, { ip_version, ...subnet, ...key }));
  }
}

/** Gives a network that names a `gateway` a router to that external network, for the subnets that have none. */
function seedRouter(context: Context, item: Json): void {
  const owner = asOwner(context, 'demo');
  const named = (given: unknown): Doc | undefined =>
    networks.peek(owner, String(given)) ?? networks.first(owner, { name: given });
  const [inner, outer] = [named(item.id ?? item.name), named(item.gateway)];
  if (!inner || !outer) throw new BadValue(`there is no network '${item.gateway}' to be its gateway`);
  const held = ports
    .find(owner, { network_id: inner.id })
    .flatMap((port) => port.fixed_ips.map(({ ip_address }) => ip_address));
  const unrouted = subnets
    .find(owner, { network_id: inner.id })
    .filter(({ gateway_ip }) => gateway_ip && !held.includes(gateway_ip));
  if (unrouted.length === 0) return;
  const router = routers.create(owner, {
    name: `${item.name}-router`,
    external_gateway_info: { network_id: outer.id },
  });
  for (const { id } of unrouted) addInterface({ ...owner, body: { subnet_id: id } }, router);
}

/** What has the name of an item with another id is renamed, so that the name means one thing. */
function makeWay(context: Context, collection: Collection, seeded: readonly Json[]): void {
  const ids = new Set(seeded.map(({ id }) => id));
  for (const { name } of seeded.filter((item) => item.id && typeof item.name === 'string' && item.name)) {
    for (const doc of collection.find(context, { name }).filter(({ id }) => !ids.has(id))) {
      collection.save(context, doc, { name: `${name}-old` });
    }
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
  makeWay(admin, images, seed.images);
  makeWay(admin, networks, seed.networks);
  makeWay(
    admin,
    subnets,
    seed.networks.flatMap((network) => (Array.isArray(network.subnets) ? network.subnets.filter(isJson) : [])),
  );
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
  for (const [index, item] of seed.networks.entries()) {
    if (item.gateway) at(`networks[${index}]`, () => seedRouter(admin, item));
  }
  for (const [name, limits] of Object.entries(seed.quotas)) at(`quotas.${name}`, () => seedQuotas(admin, name, limits));
}
