// What a cloud offers a TOSCA template, and what it costs.

import { Refusal } from '../../engine/index.js';
import { reasonOf } from '../../loader/gather.js';
import { readGivenFile } from '../../loader/read.js';
import { type Cloud, CloudError, type Document } from '../../plugin/index.js';
import { catalogWith } from '../../registry/catalog.js';
import { errorAt } from '../../template/diagnostics/fault.js';
import {
  isMap,
  isNumeric,
  locate,
  type Path,
  type Problem,
  parseDocument,
  toPlain,
  type Value,
} from '../../template/index.js';
import type { Flavor, Image, Offer, Prices, Room } from '../../tosca/index.js';

/** The quotas that bear on a choice, by the names that plans give them. */
const QUOTAS = new Map<string, keyof Room>([
  ['servers', 'servers'],
  ['cores', 'cores'],
  ['memory (MB)', 'ram'],
  ['volumes', 'volumes'],
  ['gigabytes', 'gigabytes'],
]);
const NOT_BOOTABLE = ['aki', 'ari'];

async function listed<T = Document>(cloud: Cloud, service: string, path: string, key: string): Promise<T[]> {
  return (await cloud.hasService(service)) ? cloud.service(service).list<T>(path, key) : [];
}

async function imagesOf(cloud: Cloud): Promise<Image[]> {
  const images = await listed<Image & Document>(cloud, 'image', '/images', 'images');
  return images
    .filter(({ status, disk_format }) => status === 'active' && !NOT_BOOTABLE.includes(String(disk_format)))
    .map(
      (image) => ({ ...image, name: image.name ?? '', os_version: image.os_version?.toString() }) as Image & Document,
    )
    .sort((a, b) => String(b.created_at).localeCompare(String(a.created_at)) || a.name.localeCompare(b.name));
}

async function networksOf(cloud: Cloud, held: ReadonlySet<unknown>): Promise<Offer['networks']> {
  const { projectId } = await cloud.identity();
  const [all, subnets] = await Promise.all([
    listed(cloud, 'network', '/networks', 'networks'),
    listed(cloud, 'network', '/subnets', 'subnets'),
  ]);
  const others = all.filter(({ id }) => !held.has(id));
  const usable = others.filter((each) => !each['router:external'] && (each.shared || each.project_id === projectId));
  const names = (items: Document[]): string[] => items.map(({ id, name }) => String(name || id));
  return {
    private: names(usable),
    subnets: names(subnets.filter(({ network_id }) => usable.some(({ id }) => id === network_id))),
    public: names(others.filter((each) => each['router:external'])),
  };
}

/** What the stack's own servers and volumes take. */
async function usageOf(cloud: Cloud, held: ReadonlySet<unknown>, flavors: readonly Flavor[]): Promise<Room> {
  if (held.size === 0) return {};
  const own = async (service: string, key: string): Promise<Document[]> =>
    (await listed(cloud, service, `/${key}/detail`, key)).filter(({ id }) => held.has(id));
  const [servers, volumes] = await Promise.all([own('compute', 'servers'), own('block-storage', 'volumes')]);
  // Before microversion 2.47, a server has only its flavor's id.
  const sizes = servers.map(
    ({ flavor }) => flavors.find(({ id }) => id === (flavor as Document).id) ?? (flavor as Document),
  );
  const total = (items: readonly object[], key: string): number =>
    items.reduce((sum: number, item) => sum + Number((item as Document)[key] ?? 0), 0);
  return {
    servers: servers.length,
    cores: total(sizes, 'vcpus'),
    ram: total(sizes, 'ram'),
    volumes: volumes.length,
    gigabytes: total(volumes, 'size'),
  };
}

async function roomOf(cloud: Cloud, usage: Room): Promise<Room> {
  const room: Room = {};
  for (const { service, names, read } of catalogWith().quotas) {
    if (!names.some((name) => QUOTAS.has(name)) || !(await cloud.hasService(service))) continue;
    // The plan warns of quotas that cannot be read.
    const quotas = await read(cloud).catch((error) => (error instanceof CloudError ? {} : Promise.reject(error)));
    for (const [name, { limit, used }] of Object.entries<{ limit: number; used: number }>(quotas)) {
      const key = QUOTAS.get(name);
      if (key) room[key] = Math.max(0, limit - used) + (usage[key] ?? 0);
    }
  }
  return room;
}

/** `held` has the ids of what the stack holds already, which is its own to use again. */
export async function offerOf(cloud: Cloud, held: ReadonlySet<unknown>, checksQuotas: boolean): Promise<Offer> {
  const [flavors, images, networks] = await Promise.all([
    listed<Flavor & Document>(cloud, 'compute', '/flavors/detail', 'flavors'),
    imagesOf(cloud),
    networksOf(cloud, held),
  ]);
  const room = checksQuotas ? await roomOf(cloud, await usageOf(cloud, held, flavors)) : {};
  return { flavors: flavors.filter((flavor) => !flavor['OS-FLV-DISABLED:disabled']), images, networks, room };
}

const PRICE_LISTS = ['flavors', 'images', 'providers'];
const MAX_PRICE = 1e6;

export async function readPrices(file: string): Promise<Prices> {
  const text = await readGivenFile(file).catch((error) => {
    throw new Refusal('invalid', `Cannot read ${file}: ${reasonOf(error)}`);
  });
  const problems: Problem[] = [];
  const complain = (path: Path, message: string): void => void problems.push(errorAt({ file, path }, message));
  const priceAt = (path: Path, value: Value): number => {
    const price = isNumeric(value) ? (toPlain(value) as number) : Number.NaN;
    if (!(price >= 0 && price <= MAX_PRICE)) complain(path, `A price must be a number from 0 to ${MAX_PRICE}`);
    return price;
  };
  const document = parseDocument(text, file, (problem) => problems.push({ ...problem, severity: 'error' }));
  const prices: Record<string, unknown> = {};
  const expected = `A price file has "gigabyte", and maps from names to prices under ${PRICE_LISTS.join(', ')}`;
  if (document !== undefined && !isMap(document)) complain([], expected);
  for (const [key, value] of isMap(document) ? document : []) {
    if (key === 'gigabyte') prices[key] = priceAt([key], value);
    else if (!PRICE_LISTS.includes(key) || !isMap(value)) complain([key], expected);
    else prices[key] = new Map(Array.from(value, ([name, price]) => [name, priceAt([key, name], price)]));
  }
  if (problems.length > 0)
    throw new Refusal(
      'invalid',
      problems.map(({ message }) => message).join('\n'),
      locate(problems, new Map([[file, text]])),
    );
  return prices;
}
