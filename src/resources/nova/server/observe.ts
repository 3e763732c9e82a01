// What was done to a server by hand.
import { type Document, type ReadContext, unlessGone } from '../../../plugin/index.js';
import { floatingIps } from '../../neutron/api.js';
import { idOf } from '../../shared/identity.js';
import { driftedMap } from '../../shared/metadata.js';
import { driftedFields } from '../../shared/observed.js';
import { RestItem } from '../../shared/rest-item.js';
import { servers } from '../api.js';
import { allocationOf } from './interfaces.js';
import { type Server, SHOWS_FLAVOR_ID } from './machine.js';
import { assign, type Plan, portsOf } from './ports.js';
import { type Properties, properties } from './properties.js';

/** An entry is left out if its port is gone, and loses a floating IP that leads elsewhere. More ports are not drift. */
async function driftedNetworks(context: ReadContext<Properties>): Promise<Document> {
  const nics: Plan[] = (context.properties.networks ?? []).map((nic) => ({ ...nic }));
  if (allocationOf(nics)) return {};
  const ports = assign(nics, await portsOf(context));
  const actual: Plan[] = [];
  for (const nic of nics.filter((each) => ports.has(each))) {
    const { floating_ip, ...rest } = nic;
    const ip = floating_ip ? await new RestItem(floatingIps, context.cloud, floating_ip).read() : undefined;
    actual.push(floating_ip && ip?.port_id !== ports.get(nic)?.id ? rest : nic);
  }
  if (nics.every((nic, index) => nic === actual[index])) return {};
  return { networks: actual.length > 0 ? actual : [{ allocate_network: 'none' }] };
}

export async function observeServer(context: ReadContext<Properties>): Promise<Document | undefined> {
  const { service, path } = new RestItem(servers, context.cloud, idOf(context));
  const server = (await unlessGone(service.get<{ server: Server }>(path, { microversion: SHOWS_FLAVOR_ID })))?.server;
  if (!server || /DELETED/.test(server.status)) return undefined;
  // A server that boots from a volume shows no image.
  const image = (server.image as { id?: string }).id;
  const fields = {
    name: server.name,
    tags: server.tags,
    flavor: (server.flavor as Document).id,
    ...(image && { image }),
  };
  return {
    ...driftedFields(properties, context.properties, fields, () => true),
    ...driftedMap('metadata', context.values, server.metadata as Document),
    ...(await driftedNetworks(context)),
  };
}
