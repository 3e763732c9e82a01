// Barbican's secrets and containers, for look-ups and `import`. No payload is ever read.
import { type Cloud, type Document, hasStatus, type Inventory, type Props } from '../../plugin/index.js';
import type { Item } from '../shared/importing.js';
import { importableOf } from '../shared/inventory.js';
import { type Kind, SERVICE, search, secretsIn } from './api.js';

async function listAll(cloud: Cloud, kind: Kind): Promise<Item[]> {
  return (await search(cloud, kind, {})).map((item) => ({ ...item, id: String(item[`${kind}_ref`]) }));
}

/** By the URL of a secret or a container, that of the order which generated it. */
async function ordersByResult(cloud: Cloud): Promise<Map<unknown, string>> {
  const orders = await listAll(cloud, 'order').catch((error) => (hasStatus(error, 403) ? [] : Promise.reject(error)));
  const made = new Map(orders.map((order) => [order.secret_ref ?? order.container_ref, order.id]));
  const containers = orders.some((order) => order.container_ref) ? await listAll(cloud, 'container') : [];
  for (const container of containers.filter(({ id }) => made.has(id)))
    for (const { secret_ref } of secretsIn(container)) made.set(secret_ref, made.get(container.id) as string);
  return made;
}

export interface Reading {
  /** The properties that an item's fields do not show, or nothing if the item is of another type. */
  read(item: Item): Document | undefined;
  /** What the cloud does not show. */
  readonly unknown?: readonly string[];
}

export function barbicanInventory(type: { type: string; properties: Props }, kind: Kind, reading: Reading): Inventory {
  return {
    kind: kind === 'secret' ? kind : 'secret_container',
    service: SERVICE,
    list: (cloud) => listAll(cloud, kind),
    async importables(cloud, claimed) {
      const [items, orders] = await Promise.all([listAll(cloud, kind), ordersByResult(cloud)]);
      return items.flatMap((item) => {
        const known = reading.read(item);
        if (!known) return [];
        const isNameless = !item.name && !claimed.has(item.id);
        return {
          ...importableOf(type, kind === 'secret' ? kind : 'container of secrets', item, known),
          unknown: reading.unknown,
          madeBy: orders.get(item.id),
          leftOut: isNameless ? 'It has no name, like the keys that Cinder makes for encrypted volumes.' : undefined,
          notices: reading.unknown && ['the template does not hold its payload, so a copy is empty until you add one.'],
        };
      });
    },
  };
}
