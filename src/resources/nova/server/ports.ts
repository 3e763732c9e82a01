// The ports behind a server's `networks`: which entry a port answers to, and those that the server makes itself.

import { isDeepStrictEqual } from 'node:util';
import type { Context, Document, ReadContext } from '../../../plugin/index.js';
import { ports, securityGroupIds, subnets } from '../../neutron/api.js';
import { changedSpecs } from '../../neutron/neutron-resource.js';
import { canonicalIp, type Port, portSettings } from '../../neutron/port-settings.js';
import { changedFieldsOf, covers, fieldsOf } from '../../shared/fields.js';
import { markOf } from '../../shared/identity.js';
import { makeOnce } from '../../shared/patience.js';
import { RestItem } from '../../shared/rest-item.js';
import type { Nic, Properties } from './properties.js';

export type Plan = Partial<Nic>;

const isPlainField = (name: string): boolean => name !== 'value_specs' && name !== 'no_fixed_ips';
const macDigits = (address: string): string => address.toLowerCase().replace(/[^0-9a-f]/g, '');

function fits(port: Port, nic: Plan): boolean {
  if (nic.port) return port.id === nic.port;
  const { mac_address, no_fixed_ips } = nic.port_extra_properties ?? {};
  if (nic.network && nic.network !== port.network_id) return false;
  if (mac_address && macDigits(mac_address) !== macDigits(port.mac_address)) return false;
  if (no_fixed_ips) return port.fixed_ips.length === 0;
  if (!nic.subnet && !nic.fixed_ip) return true;
  return port.fixed_ips.some(
    ({ subnet_id, ip_address }) =>
      (!nic.subnet || nic.subnet === subnet_id) && (!nic.fixed_ip || canonicalIp(nic.fixed_ip) === ip_address),
  );
}

const strictness = (nic: Plan): number =>
  [nic.subnet, nic.fixed_ip || nic.port_extra_properties?.mac_address, nic.port].findLastIndex(Boolean);

/** Gives each entry a port of its own that fits it, the strictest first. `rank` prefers ports, or bars them with -1. */
export function assign(
  nics: readonly Plan[],
  offered: readonly Port[],
  rank = (_port: Port, _nic: Plan): number => 0,
): Map<Plan, Port> {
  const free = new Set(offered);
  const assigned = new Map<Plan, Port>();
  for (const nic of nics.toSorted((a, b) => strictness(b) - strictness(a))) {
    const fitting = [...free].filter((port) => fits(port, nic) && rank(port, nic) >= 0);
    const [best] = fitting.toSorted((a, b) => rank(b, nic) - rank(a, nic));
    if (!best) continue;
    assigned.set(nic, best);
    free.delete(best);
  }
  return assigned;
}

export function portsOf({ cloud, physicalId }: ReadContext<unknown>): Promise<Port[]> {
  return cloud.service('network').listBy<Port>(ports.collection, 'device_id', physicalId ?? '');
}

/** The ports that this server made for itself, attached or not. */
export async function ownPorts(context: ReadContext<unknown>): Promise<Port[]> {
  const ids = (context.data.adoptedPorts ?? []) as string[];
  const adopted = (await Promise.all(ids.map((id) => new RestItem(ports, context.cloud, id).read<Port>()))).flatMap(
    (port) => port ?? [],
  );
  if (!context.data.makesPorts) return adopted;
  const description = markOf(context);
  const listed = await context.cloud.service('network').list<Port>('/ports', 'ports', { query: { description } });
  return [...adopted, ...listed.filter((port) => port.description === description)];
}

/** Deletes the server's own ports, but for those in `keep` and any that another device has taken over. */
export async function deleteOwnPorts(context: Context<unknown>, keep: readonly string[] = []): Promise<void> {
  for (const { id, device_id } of await ownPorts(context)) {
    const isTaken = device_id && device_id !== context.physicalId;
    if (!isTaken && !keep.includes(id)) await new RestItem(ports, context.cloud, id).delete(context);
  }
}

export async function makePort(context: Context<Properties>, nic: Plan, index: number): Promise<Port> {
  const { cloud, properties } = context;
  const extras = nic.port_extra_properties;
  const address = { subnet_id: nic.subnet || undefined, ip_address: nic.fixed_ip || undefined };
  const takesGroups = properties.security_groups.length > 0 && extras?.port_security_enabled !== false;
  const port = {
    name: `${context.name}-port-${index}`.slice(-255),
    network_id: nic.network || (await new RestItem(subnets, cloud, String(nic.subnet)).get()).network_id,
    fixed_ips: extras?.no_fixed_ips ? [] : nic.subnet || nic.fixed_ip ? [address] : undefined,
    security_groups: takesGroups ? await securityGroupIds(cloud, properties.security_groups) : undefined,
    ...(extras && { ...fieldsOf(portSettings, extras, isPlainField), ...extras.value_specs }),
    description: markOf(context),
  };
  if (!context.data.makesPorts) await context.record({ data: { makesPorts: true } });
  return makeOnce(
    context,
    async () => (await cloud.service('network').post<{ port: Port }>('/ports', { port })).port,
    async () => (await ownPorts(context)).find(({ name, device_id }) => name === port.name && !device_id),
  );
}

/** Brings a port that stays up to date with `port_extra_properties`. */
export async function adjustPort(context: Context<unknown>, port: Port, nic: Plan, earlier: Plan = {}): Promise<void> {
  const before: Document = earlier.port_extra_properties ?? {};
  const after: Document = nic.port_extra_properties ?? {};
  const isMentioned = (name: string): boolean =>
    isPlainField(name) && name !== 'mac_address' && (after[name] ?? before[name]) !== undefined;
  const wanted = changedFieldsOf(
    portSettings,
    { admin_state_up: true, 'binding:vnic_type': 'normal', ...after },
    isMentioned,
  );
  const differing = Object.entries(wanted).filter(
    ([field, value]) => !covers(port[field], value) || !isDeepStrictEqual(before[field], after[field]),
  );
  const specs = changedSpecs(port, earlier.port_extra_properties?.value_specs, nic.port_extra_properties?.value_specs);
  const { description: _marker, ...fields } = { ...Object.fromEntries(differing), ...specs };
  if (Object.keys(fields).length > 0) await new RestItem(ports, context.cloud, port.id).change(context, fields);
}
