// Plugs a server into its networks, at first and when they change.

import { isDeepStrictEqual } from 'node:util';
import {
  type Cloud,
  type Context,
  type Document,
  type Json,
  type ReadContext,
  segment,
  unlessGone,
} from '../../../plugin/index.js';
import { ports, securityGroupIds } from '../../neutron/api.js';
import { associate, dissociate, targetClaim } from '../../neutron/association.js';
import { linkKey, listFloatingIps } from '../../neutron/keys.js';
import { addressClaim, type Port } from '../../neutron/port-settings.js';
import { RestItem } from '../../shared/rest-item.js';
import { Machine, type Server } from './machine.js';
import { adjustPort, assign, deleteOwnPorts, makePort, ownPorts, type Plan, portsOf } from './ports.js';
import type { Properties } from './properties.js';

/** "auto" or "none", unless the entries say which networks to use. */
export function allocationOf(nics: readonly Plan[] = []): string | undefined {
  return nics.length === 0 ? 'auto' : nics[0]?.allocate_network;
}

export function claimsOf(nic: Plan): string[] {
  const mac = nic.port_extra_properties?.mac_address;
  return [
    nic.port && `port ${nic.port}`,
    nic.fixed_ip && addressClaim(nic.fixed_ip),
    mac && `MAC ${mac}`,
    nic.floating_ip && targetClaim(nic.floating_ip),
  ].filter((claim): claim is string => Boolean(claim));
}

/** Nova can make only a plain port on a network. */
const needsOwnPort = (nic: Plan): boolean =>
  !nic.port && Boolean(nic.subnet || nic.port_extra_properties || nic.floating_ip);

/** Makes the ports that must exist before the server does, and gives the `networks` of its create. */
export async function prepareInterfaces(context: Context<Properties>): Promise<string | Document[]> {
  const nics: Plan[] = (context.properties.networks ?? []).map((nic) => ({ ...nic }));
  const made = assign(nics.filter(needsOwnPort), await ownPorts(context));
  await deleteOwnPorts(
    context,
    [...made.values()].map(({ id }) => id),
  );
  const allocation = allocationOf(nics);
  if (allocation) return allocation;
  const requests: Document[] = [];
  for (const [index, nic] of nics.entries()) {
    const port = needsOwnPort(nic) ? (made.get(nic) ?? (await makePort(context, nic, index))).id : nic.port;
    if (port && nic.floating_ip) await associate(context, nic.floating_ip, port, nic.fixed_ip);
    const place = port ? { port } : { uuid: nic.network, fixed_ip: nic.fixed_ip || undefined };
    requests.push({ ...place, tag: nic.tag || undefined });
  }
  return requests;
}

/** The network that Nova would choose for a new server. */
async function defaultNetwork(cloud: Cloud): Promise<string> {
  const { projectId } = await cloud.identity();
  const neutron = cloud.service('network');
  const queries = [{ project_id: projectId, admin_state_up: true }, { shared: true }];
  const lists = await Promise.all(queries.map((query) => neutron.list('/networks', 'networks', { query })));
  const [first, ...others] = new Set(lists.flat().map(({ id }) => String(id)));
  if (others.length > 0) throw new Error('The project has several networks, so "networks" must say which to use.');
  type Reply = { auto_allocated_topology: { id: string } };
  return first ?? (await neutron.get<Reply>(`/auto-allocated-topology/${projectId}`)).auto_allocated_topology.id;
}

async function plansOf(cloud: Cloud, nics: readonly Plan[] | undefined): Promise<Plan[]> {
  const allocation = allocationOf(nics);
  if (allocation) return allocation === 'none' ? [] : [{ network: await defaultNetwork(cloud) }];
  return (nics ?? []).map((nic) => ({ ...nic }));
}

const shows = (server: Server, port: Port): boolean =>
  Object.values(server.addresses).some((list) =>
    list.some((each) => each['OS-EXT-IPS-MAC:mac_addr'] === port.mac_address),
  );

async function detach(context: Context<Properties>, machine: Machine, port: Port): Promise<void> {
  await machine.whenFree(() => unlessGone(machine.service.delete(`${machine.path}/os-interface/${segment(port.id)}`)));
  await context.waitFor(`the port ${port.id} to be detached`, async () => {
    return !(await portsOf(context)).some(({ id }) => id === port.id) && !shows(await machine.get<Server>(), port);
  });
}

/** The entry that each of the template's ports answers to, in their order. Once ports have moved, only the record can tell. */
export function entriesOf(
  context: ReadContext<Properties>,
  previous: readonly Plan[] | undefined,
  attached: Port[],
): Map<string, Plan> {
  if (context.data.interfaces) return new Map(Object.entries(context.data.interfaces as Record<string, Plan>));
  if (allocationOf(previous) === 'none') return new Map();
  if (!previous || allocationOf(previous)) return new Map(attached.map(({ id }) => [id, {}]));
  const nics = previous.map((nic) => ({ ...nic }));
  const ports = assign(nics, attached);
  return new Map(nics.flatMap((nic) => (ports.has(nic) ? [[(ports.get(nic) as Port).id, nic]] : [])));
}

/** Nova adds an interface only at the end. So from the first entry that is new or out of order, all are attached anew. */
function outOfOrder(nics: readonly Plan[], kept: ReadonlyMap<Plan, Port>, order: readonly string[]): Plan[] {
  const places = nics.map((nic) => (kept.get(nic)?.device_id ? order.indexOf(kept.get(nic)?.id ?? '') : -1));
  const first = places.findIndex((place, index) => place <= (places[index - 1] ?? -1));
  return first < 0 ? [] : nics.slice(first).filter((nic) => kept.get(nic)?.device_id);
}

/** Detaches a port that stays. Nova deletes one that it made, so that one is made again with its addresses. */
async function setAside(context: Context<Properties>, port: Port, nic: Plan, index: number): Promise<Port> {
  const floating = await listFloatingIps(context.cloud, { port_id: port.id });
  await detach(context, new Machine(context), port);
  const survivor = await new RestItem(ports, context.cloud, port.id).read<Port>();
  if (survivor) return survivor;
  const place = { network: port.network_id, fixed_ip: port.fixed_ips[0]?.ip_address };
  const made = await makePort(context, { ...nic, ...place }, index);
  for (const { id } of floating) await associate(context, String(id), made.id, place.fixed_ip);
  return made;
}

/** The ports that the server's `security_groups` are for. */
export async function groupedPorts(context: ReadContext<Properties>): Promise<Port[]> {
  const attached = await portsOf(context);
  const entries = entriesOf(context, context.properties.networks, attached);
  return attached.filter(({ id, port_security_enabled }) => {
    const nic = entries.get(id);
    return (
      nic && !nic.port && port_security_enabled !== false && !nic.port_extra_properties?.value_specs?.security_groups
    );
  });
}

export async function setGroups(context: Context<Properties>): Promise<void> {
  const given = context.properties.security_groups;
  const security_groups = await securityGroupIds(context.cloud, given.length > 0 ? given : ['default']);
  for (const { id } of await groupedPorts(context))
    await new RestItem(ports, context.cloud, id).change(context, { security_groups });
}

function recordEntries(context: Context<Properties>, entries: Map<string, Plan>): Promise<void> {
  return context.record({ data: { interfaces: Object.fromEntries(entries) as Json } });
}

/**
 * Attaches and detaches ports until the server has what `next` asks for. A port that fits an entry stays, with its
 * addresses, and so does one that somebody else attached.
 */
export async function syncInterfaces(
  context: Context<Properties>,
  previous: readonly Plan[] | undefined,
  next: readonly Plan[] | undefined,
): Promise<void> {
  const machine = new Machine(context);
  const [attached, own, nics] = await Promise.all([portsOf(context), ownPorts(context), plansOf(context.cloud, next)]);
  const given = nics.flatMap(({ port }) => port || []);
  const earlier = entriesOf(context, previous, attached);
  for (const port of given) earlier.set(port, { ...earlier.get(port), port });
  await recordEntries(context, earlier);

  const ours = attached.filter(({ id }) => earlier.has(id) || own.some((port) => port.id === id));
  function likeness(port: Port, nic: Plan): number {
    const before = earlier.get(port.id);
    // A port that was given by its id belongs to another resource, which may be about to go.
    if (before && ((before.port && !nic.port) || (before.tag || '') !== (nic.tag || ''))) return -1;
    if (isDeepStrictEqual(before, nic)) return 2;
    return nics.some((other) => isDeepStrictEqual(before, other)) ? 0 : 1;
  }
  const order = [...earlier.keys()];
  const likest = assign(nics, [...ours, ...own.filter(({ device_id }) => !device_id)], likeness);
  const inPlace = assign(nics, ours, (port, nic) => (order[nics.indexOf(nic)] === port.id ? likeness(port, nic) : -1));
  // If each port fits the entry that is now in its place, none needs to be detached.
  const kept = outOfOrder(nics, likest, order).length > 0 && inPlace.size === nics.length ? inPlace : likest;
  const keptIds = [...kept.values()].map(({ id }) => id);

  for (const [id, { floating_ip }] of earlier) {
    const isStillWanted = nics.some((nic) => nic.floating_ip === floating_ip && kept.get(nic)?.id === id);
    if (!floating_ip || isStillWanted) continue;
    const isLent = keptIds.includes(id) && (await context.isWanted(linkKey(floating_ip, id)));
    if (!isLent) await dissociate(context, floating_ip, id);
  }
  for (const port of ours.filter(({ id }) => !keptIds.includes(id))) await detach(context, machine, port);
  await deleteOwnPorts(context, [...keptIds, ...given]);
  for (const nic of outOfOrder(nics, kept, order))
    kept.set(nic, await setAside(context, kept.get(nic) as Port, nic, nics.indexOf(nic)));

  const entries = new Map<string, Plan>();
  for (const [index, nic] of nics.entries()) {
    const existing = kept.get(nic);
    if (existing && !nic.port) await adjustPort(context, existing, nic, earlier.get(existing.id));
    // Even a plain port is made here and not by Nova, so that it carries the marker.
    const port_id = existing?.id ?? (nic.port || (await makePort(context, nic, index)).id);
    entries.set(port_id, nic);
    if (existing?.device_id !== machine.id) {
      const body = { interfaceAttachment: { port_id, tag: nic.tag || undefined } };
      earlier.delete(port_id);
      await recordEntries(context, earlier.set(port_id, nic));
      await machine.whenFree(() => machine.service.post(`${machine.path}/os-interface`, body));
    }
    if (nic.floating_ip) await associate(context, nic.floating_ip, port_id, nic.fixed_ip);
  }
  await recordEntries(context, entries);

  // Nova's view of the addresses lags behind.
  const awaited = (await portsOf(context)).filter(({ id, fixed_ips }) => entries.has(id) && fixed_ips.length > 0);
  await machine.settled('show its addresses', (server) => awaited.every((port) => shows(server, port)));
}
