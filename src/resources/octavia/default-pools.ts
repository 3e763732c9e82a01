// An import writes a default pool on the pool, as its `listener`. Only a pool that listeners share is written on those.
import type { Cloud, Document } from '../../plugin/index.js';
import { RestItem } from '../shared/rest-item.js';
import { listeners, pools } from './api.js';

/** The listener whose default pool this is, unless it is that of several or of none. */
export async function onlyListenerOf(cloud: Cloud, poolId: unknown): Promise<unknown> {
  const pool = await new RestItem(pools, cloud, String(poolId)).get<{ listeners: Document[] }>();
  const users = await Promise.all(pool.listeners.map(({ id }) => new RestItem(listeners, cloud, String(id)).get()));
  const [first, second] = users.filter(({ default_pool_id }) => default_pool_id === poolId);
  return second ? undefined : first?.id;
}
