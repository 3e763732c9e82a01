// Points floating IPs at ports.
import { type Context, type Document, downtime } from '../../plugin/index.js';
import { idOf } from '../shared/identity.js';
import { RestItem } from '../shared/rest-item.js';
import { floatingIps } from './api.js';
import { linkKey } from './keys.js';

export const ADDRESS_RELEASED = downtime('Its address is given back to the cloud, and may go to somebody else.');
export const DISSOCIATED = downtime('The floating IP stops leading to where it did.');

/** The claim on being a port's floating IP. */
export const floatingClaim = (port: string): string => `floating IP of ${port}`;

/** The claim on saying where a floating IP leads. */
export const targetClaim = (floatingIp: string): string => `target of ${floatingIp}`;

export function associationFields(port: string | undefined, fixedIp: string | undefined): Document {
  return port ? { port_id: port, fixed_ip_address: fixedIp || undefined } : { port_id: null };
}

export async function associate(
  context: Context<unknown>,
  floatingIp: string,
  port: string,
  fixedIp?: string,
): Promise<void> {
  const item = new RestItem(floatingIps, context.cloud, floatingIp);
  const isHandedOver = context.holdersOf(linkKey(floatingIp, port)).length > 0;
  if (!isHandedOver || !leadsTo(await item.get(), port, fixedIp))
    await item.change(context, associationFields(port, fixedIp));
}

export const leadsTo = ({ port_id, fixed_ip_address }: Document, port: string, fixedIp?: string): boolean =>
  port_id === port && (!fixedIp || fixedIp === fixed_ip_address);

/** Does nothing if the floating IP is gone, or has moved to another port. */
export async function dissociate(context: Context<unknown>, floatingIp: string, port: string): Promise<void> {
  const item = new RestItem(floatingIps, context.cloud, floatingIp);
  if ((await item.read())?.port_id === port) await item.change(context, { port_id: null });
}

/** For a floating IP: gives up a link that it only keeps until an association takes it over. */
export async function releaseLentLink(context: Context<unknown>, keys: readonly string[]): Promise<void> {
  const item = new RestItem(floatingIps, context.cloud, idOf(context));
  const port = (await item.read())?.port_id;
  if (port && keys.includes(linkKey(context.physicalId, port))) await item.change(context, { port_id: null });
}

type Link = [floatingIp: string, port: string];

/** The links that a resource has made, or may have. */
export const linksOf = ({ data }: Pick<Context<unknown>, 'data'>): Link[] => (data.links as Link[] | undefined) ?? [];

/** For a resource that is an association: makes this link, and undoes its earlier ones. */
export async function linkOnly(
  context: Context<unknown>,
  floatingIp: string,
  port: string,
  fixedIp?: string,
): Promise<void> {
  const goal: Link = [floatingIp, port];
  const earlier = linksOf(context);
  await context.record({ data: { links: [...earlier, goal] } });
  for (const [ip, target] of earlier) if (ip !== floatingIp) await dissociate(context, ip, target);
  await associate(context, floatingIp, port, fixedIp);
  await context.record({ data: { links: [goal] } });
}

export async function unlinkAll(context: Context<unknown>): Promise<void> {
  for (const [ip, port] of linksOf(context)) await dissociate(context, ip, port);
  await context.record({ data: { links: [] } });
}
