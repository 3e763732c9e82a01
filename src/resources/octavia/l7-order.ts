// Octavia renumbers a listener's policies as they come and go, so each change ends by putting them all in order.
import type { Context, Document, ReadContext } from '../../plugin/index.js';
import { RestItem } from '../shared/rest-item.js';
import { l7Policies, loadBalancers, SERVICE } from './api.js';

type Placed = { readonly listener: string; readonly position: number | undefined };

export const policiesKey = (listener: string): string => `L7 policies of ${listener}`;

/** The ids of the listener's policies as they are, and as they should be. Those with no position fill the gaps. */
export async function ordersOf(context: ReadContext<Placed>): Promise<[held: string[], wanted: string[]]> {
  const { listener } = context.properties;
  const query = { listener_id: listener };
  const listed = await context.cloud.service(SERVICE).list(l7Policies.collection.path, 'l7policies', { query });
  const held = listed.toSorted((a, b) => Number(a.position) - Number(b.position)).map(({ id }) => String(id));
  const peers = context.holdersOf(policiesKey(listener)).filter(({ isOutgoing }) => !isOutgoing);
  const positions = new Map(
    [...peers, context].map(({ physicalId, properties }) => [physicalId, (properties as Document).position]),
  );
  const positionOf = (id: string): number => Number(positions.get(id) ?? 0);
  const wanted = held.filter((id) => !positionOf(id));
  let last = -1;
  for (const id of held.filter(positionOf).toSorted((a, b) => positionOf(a) - positionOf(b))) {
    last = Math.min(wanted.length, Math.max(last + 1, positionOf(id) - 1));
    wanted.splice(last, 0, id);
  }
  return [held, wanted];
}

/** Call it in the load balancer's turn. */
export async function arrange(context: Context<Placed>, balancer: string): Promise<void> {
  const idle = (): Promise<Document> => new RestItem(loadBalancers, context.cloud, balancer).idle(context);
  await idle();
  const [held, wanted] = await ordersOf(context);
  for (const [index, id] of wanted.entries()) {
    if (held[index] === id) continue;
    // Moving the one that is too early saves moving each of those behind it.
    const moved = held[index + 1] === id ? (held[index] as string) : id;
    held.splice(held.indexOf(moved), 1);
    held.splice(wanted.indexOf(moved), 0, moved);
    await new RestItem(l7Policies, context.cloud, moved).change(context, { position: wanted.indexOf(moved) + 1 });
    await idle();
  }
}
