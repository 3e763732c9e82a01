// A load balancer takes one change at a time, to itself or to any of its parts.
import { type Cloud, CloudError, type Context, type Document } from '../../plugin/index.js';
import { queued } from '../shared/queue.js';
import { type RestApi, RestItem } from '../shared/rest-item.js';
import { isLocked, l7Policies, listeners, loadBalancers, pools } from './api.js';

/** The properties by which a part names what it belongs to. */
export interface Parents {
  readonly loadbalancer?: string;
  readonly listener?: string;
  readonly pool?: string;
  readonly l7policy?: string;
}

/** `undefined` if a parent is gone. */
export async function balancerOf(cloud: Cloud, parents: Parents): Promise<string | undefined> {
  const { loadbalancer, listener, pool, l7policy } = parents;
  const read = async (api: RestApi, id?: string): Promise<Document | undefined> =>
    id ? new RestItem(api, cloud, id).read() : undefined;
  if (loadbalancer) return loadbalancer;
  const listenerId = listener ?? ((await read(l7Policies, l7policy))?.listener_id as string | undefined);
  const parent = (await read(listeners, listenerId)) ?? (await read(pools, pool));
  return (parent?.loadbalancers as { id: string }[] | undefined)?.[0]?.id;
}

/** Runs a resumable change once the load balancer can take it, and again if somebody else's got in first. */
export function inTurn(context: Context<unknown>, balancerId: string, change: () => Promise<void>): Promise<void> {
  const balancer = new RestItem(loadBalancers, context.cloud, balancerId);
  // Without a queue, each waiting part would poll throughout the others' turns.
  return queued(balancerId, context.signal, async () => {
    await context.waitFor(`the load balancer ${balancerId} to take a change`, async () => {
      const current = await balancer.read();
      if (current && balancer.is('busy', current)) return false;
      try {
        await change();
        return true;
      } catch (error) {
        if (!(error instanceof CloudError && isLocked(error))) throw error;
        if (!(current && balancer.is('failed', current))) return false;
        throw new Error(
          `The load balancer ${balancerId} has the status ERROR and takes no change. Have it failed over, or delete it with all its parts.`,
          { cause: error },
        );
      }
    });
    // Octavia marks a part as active before its load balancer, which refuses any change until then.
    await context.waitFor(`the load balancer ${balancerId} to be ready`, async () => {
      const current = await balancer.read();
      return !(current && balancer.is('busy', current));
    });
  });
}
