// What was done to a server by hand.

import type { Document, ReadContext } from '../../../plugin/index.js';
import { floatingIps } from '../../neutron/api.js';
import { hasGroups } from '../../neutron/port.js';
import type { Port } from '../../neutron/port-settings.js';
import { portSettings } from '../../neutron/port-settings.js';
import { isUuid } from '../../shared/finder.js';
import { idOf } from '../../shared/identity.js';
import { driftedMap } from '../../shared/metadata.js';
import { driftedFields } from '../../shared/observed.js';
import { RestItem } from '../../shared/rest-item.js';
import { servers } from '../api.js';
import { allocationOf, groupedPorts } from './interfaces.js';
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
    const port = ports.get(nic) as Port;
    const extras = nic.port_extra_properties;
    const changed =
      extras && !nic.port ? driftedFields(portSettings, extras, port, (name) => name !== 'value_specs') : {};
    const linked = floating_ip && ip?.port_id !== port.id ? rest : nic;
    actual.push(
      extras && Object.keys(changed).length > 0
        ? { ...linked, port_extra_properties: { ...extras, ...changed } }
        : linked,
    );
  }
  if (nics.every((nic, index) => nic === actual[index])) return {};
  return { networks: actual.length > 0 ? actual : [{ allocate_network: 'none' }] };
}

async function driftedGroups(context: ReadContext<Properties>): Promise<Document> {
  const given = context.properties.security_groups;
  for (const { security_groups } of given.length > 0 ? await groupedPorts(context) : [])
    if (!(await hasGroups(context.cloud, security_groups as string[], given))) return { security_groups };
  return {};
}

/** A disk is left out if its volume is no longer attached. */
function driftedDisks({ properties: given, idOf: resolve }: ReadContext<Properties>, server: Server): Document {
  const attached = ((server['os-extended-volumes:volumes_attached'] ?? []) as Document[]).map(({ id }) => id);
  const isAttached = ({ volume_id }: { volume_id?: string }): boolean =>
    !volume_id ||
    attached.includes(resolve('cinder.volume', volume_id)) ||
    !isUuid(resolve('cinder.volume', volume_id));
  const lists = (['block_device_mapping', 'block_device_mapping_v2'] as const).map(
    (name) => [name, given[name] ?? []] as const,
  );
  return Object.fromEntries(
    lists.filter(([, disks]) => !disks.every(isAttached)).map(([name, disks]) => [name, [...disks].filter(isAttached)]),
  );
}

export async function observeServer(context: ReadContext<Properties>): Promise<Document | undefined> {
  const collection = { ...servers.collection, microversion: SHOWS_FLAVOR_ID };
  const server = await context.cloud.service('compute').poll<Server>(collection, idOf(context));
  if (!server || /DELETED/.test(server.status)) return undefined;
  // A server that boots from a volume shows no image.
  const image = (server.image as { id?: string }).id;
  const fields = {
    name: server.name,
    tags: server.tags,
    flavor: (server.flavor as Document).id,
    key_name: server.key_name,
    ...(image && { image }),
  };
  return {
    ...driftedFields(properties, context.properties, fields, () => true, ['key_name']),
    ...driftedDisks(context, server),
    ...(await driftedGroups(context)),
    ...driftedMap('metadata', context.values, server.metadata as Document),
    ...(await driftedNetworks(context)),
  };
}
