import {
  type AdoptContext,
  type Context,
  type Document,
  defineResource,
  type Key,
  prop,
  type ReadContext,
} from '../../plugin/index.js';
import { floatingIps } from '../neutron/api.js';
import { targetClaim } from '../neutron/association.js';
import { ANY_NETWORK, gatewayTo } from '../neutron/order.js';
import { exactlyOne, isSet, mayBeSet } from '../shared/checks.js';
import { idOf } from '../shared/identity.js';
import { RestItem } from '../shared/rest-item.js';
import { ROUTING } from './vpc-parts.js';
import { externalNetwork, gatewayOf, mainRouter, setGateway } from './vpc-routers.js';

type Target = { readonly InstanceId?: string; readonly NetworkInterfaceId?: string };

const order = (): { after: Key[] } => ({ after: [gatewayTo(ANY_NETWORK), ROUTING] });

async function portOf({ cloud, properties }: ReadContext<Target>): Promise<Document | undefined> {
  const { InstanceId: device_id, NetworkInterfaceId: id } = properties;
  if (!id && !device_id) return undefined;
  const [port] = await cloud.service('network').list('/ports', 'ports', { query: id ? { id } : { device_id } });
  if (!port) throw new Error(`${id || device_id} has no port for the address to lead to.`);
  return port;
}

const keepPort = async (context: AdoptContext<Target>): Promise<void> =>
  context.keep({ port: (await portOf(context))?.id as string | undefined });

/** Records the port that the address is to lead to, and sees that its VPC has a way out. */
async function preparePort(context: Context<Target>): Promise<void> {
  const { cloud } = context;
  const port = await portOf(context);
  if (!port) return;
  const router = await mainRouter(cloud, port.network_id);
  if (router && !gatewayOf(router)) await setGateway(context, router, await externalNetwork(cloud));
  await context.record({ data: { port: String(port.id) } });
}

export const elasticIp = defineResource({
  type: 'AWS::EC2::EIP',
  description: "An address on the cloud's one external network, which Ref gives. It is an OS::Neutron::FloatingIP.",
  properties: {
    InstanceId: prop.idOf('nova.server', 'The server that it leads to.').updatable(),
    Domain: prop.string('Has no effect: every address can serve a VPC.').oneOf('vpc'),
  },
  attributes: {
    AllocationId: { kind: 'string', description: "The floating IP's id.", compute: ({ physicalId }) => physicalId },
  },
  order,
  referenceId: ({ data }) => (data.address as string | undefined) ?? null,
  handover: {
    async adopt(context) {
      const ip = await new RestItem(floatingIps, context.cloud, idOf(context)).get();
      context.keep({ network: String(ip.floating_network_id), address: String(ip.floating_ip_address) });
      await keepPort(context);
    },
  },
  wraps: {
    type: 'OS::Neutron::FloatingIP',
    properties: {
      floating_network: (_, data) => data.network,
      port_id: ({ InstanceId }, data) => (InstanceId ? data.port : undefined),
    },
    async create(context, next) {
      await context.record({ data: { network: await externalNetwork(context.cloud) } });
      await preparePort(context);
      await next();
      const { floating_ip_address } = await new RestItem(floatingIps, context.cloud, idOf(context)).get();
      await context.record({ data: { address: String(floating_ip_address) } });
    },
    update: (context, _, next) => preparePort(context).then(next),
  },
});

export const elasticIpAssociation = defineResource({
  type: 'AWS::EC2::EIPAssociation',
  description: 'Points an address at a server or a port. It is an OS::Neutron::FloatingIPAssociation.',
  properties: {
    EIP: prop.idOf('neutron.floatingip', 'The address.').updatable(),
    AllocationId: prop.string("Or the floating IP's id.").updatable(),
    InstanceId: prop.idOf('nova.server', 'The server, whose first port it leads to.').updatable(),
    NetworkInterfaceId: prop.string('Or the port.').updatable(),
  },
  check(context) {
    const { EIP, InstanceId, NetworkInterfaceId } = context.properties;
    exactlyOne(context, 'EIP', 'AllocationId');
    if (mayBeSet(InstanceId)) return;
    if (isSet(EIP)) context.report.error('EIP', '"EIP" needs "InstanceId".');
    else if (!mayBeSet(NetworkInterfaceId)) context.report.error([], 'Give "InstanceId" or "NetworkInterfaceId".');
  },
  order,
  claims: ({ properties }) => [targetClaim(properties.EIP || properties.AllocationId || '')],
  handover: { adopt: keepPort },
  wraps: {
    type: 'OS::Neutron::FloatingIPAssociation',
    properties: {
      floatingip_id: ({ EIP, AllocationId }) => EIP || AllocationId,
      port_id: ({ NetworkInterfaceId, InstanceId }, data) => NetworkInterfaceId || (InstanceId && data.port),
    },
    create: (context, next) => preparePort(context).then(next),
    update: (context, _, next) => preparePort(context).then(next),
  },
});
