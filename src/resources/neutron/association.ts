// Points floating IPs at ports.
import type { Context, Document } from '../../plugin/index.js';
import { RestItem } from '../shared/rest-item.js';
import { floatingIps } from './api.js';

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
  await new RestItem(floatingIps, context.cloud, floatingIp).change(context, associationFields(port, fixedIp));
}

/** Does nothing if the floating IP is gone, or has moved to another port. */
export async function dissociate(context: Context<unknown>, floatingIp: string, port: string): Promise<void> {
  const item = new RestItem(floatingIps, context.cloud, floatingIp);
  if ((await item.read())?.port_id === port) await item.change(context, { port_id: null });
}
