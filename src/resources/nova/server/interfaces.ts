// Plugs a server into its networks, at first and when they change.
import { isDeepStrictEqual } from 'node:util';
import { type Cloud, type Context, type Document, type Json, segment, unlessGone } from '../../../plugin/index.js';
import { associate, dissociate, targetClaim } from '../../neutron/association.js';
import { addressClaim, type Port } from '../../neutron/port-settings.js';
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

/** The entry that each of the template's ports answers to. Once ports have moved, only the record can tell. */
function entriesByPort(
  context: Context<Properties>,
  previous: readonly Plan[] | undefined,
  attached: Port[],
): Map<string, Plan> {
  if (context.data.interfaces) return new Map(Object.entries(context.data.interfaces as Record<string, Plan>));
  if (allocationOf(previous) === 'none') return new Map();
  if (!previous || allocationOf(previous)) return new Map(attached.map(({ id }) => [id, {}]));
  return new Map(
    [
      ...assign(
        previous.map((nic) => ({ ...nic })),
        attached,
      ),
    ].map(([nic, port]) => [port.id, nic]),
  );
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
  const earlier = entriesByPort(context, previous, attached);
  for (const port of given) earlier.set(port, { ...earlier.get(port), port });
  await recordEntries(context, earlier);

  const ours = attached.filter(({ id }) => earlier.has(id) || own.some((port) => port.id === id));
  const kept = assign(nics, [...ours, ...own.filter(({ device_id }) => !device_id)], (port, nic) => {
    const before = earlier.get(port.id);
    // A port that was given by its id belongs to another resource, which may be about to go.
    if (before && ((before.port && !nic.port) || (before.tag || '') !== (nic.tag || ''))) return -1;
    if (isDeepStrictEqual(before, nic)) return 2;
    return nics.some((other) => isDeepStrictEqual(before, other)) ? 0 : 1;
  });
  const keptIds = [...kept.values()].map(({ id }) => id);

  for (const [id, { floating_ip }] of earlier) {
    const isStillWanted = nics.some((nic) => nic.floating_ip === floating_ip && kept.get(nic)?.id === id);
    if (floating_ip && !isStillWanted) await dissociate(context, floating_ip, id);
  }
  for (const port of ours.filter(({ id }) => !keptIds.includes(id))) await detach(context, machine, port);
  await deleteOwnPorts(context, [...keptIds, ...given]);

  const entries = new Map<string, Plan>();
  for (const [index, nic] of nics.entries()) {
    const existing = kept.get(nic);
    if (existing && !nic.port) await adjustPort(context, existing, nic, earlier.get(existing.id));
    // Even a plain port is made here and not by Nova, so that it carries the marker.
    const port_id = existing?.id ?? (nic.port || (await makePort(context, nic, index)).id);
    entries.set(port_id, nic);
    if (existing?.device_id !== machine.id) {
      const body = { interfaceAttachment: { port_id, tag: nic.tag || undefined } };
      await recordEntries(context, new Map([...earlier, ...entries]));
      await machine.whenFree(() => machine.service.post(`${machine.path}/os-interface`, body));
    }
    if (nic.floating_ip) await associate(context, nic.floating_ip, port_id, nic.fixed_ip);
  }
  await recordEntries(context, entries);

  // Nova's view of the addresses lags behind.
  const awaited = (await portsOf(context)).filter(({ id, fixed_ips }) => entries.has(id) && fixed_ips.length > 0);
  await machine.settled('show its addresses', (server) => awaited.every((port) => shows(server, port)));
}
