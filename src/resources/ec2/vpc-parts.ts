// What goes into a VPC: subnets, ports, route tables and the way out.
import { type Cloud, defineResource, type Key, prop } from '../../plugin/index.js';
import { routers } from '../neutron/api.js';
import { ANY_NETWORK, gatewayTo } from '../neutron/order.js';
import type { Port } from '../neutron/port-settings.js';
import { idOf } from '../shared/identity.js';
import { RestItem } from '../shared/rest-item.js';
import { asTags, ignored, neutronTags } from './common.js';
import {
  externalNetwork,
  gatewayOf,
  mainRouter,
  networkOf,
  routeTables,
  setGateway,
  setMainRoute,
  tableTag,
} from './vpc-routers.js';

const VpcId = prop.idOf('neutron.network', 'The VPC.').required();
const SubnetId = prop.idOf('neutron.subnet', 'The subnet.').required();

/** Neutron will not move a subnet to another router while a floating IP leads into it. */
export const ROUTING: Key = ['routing', ANY_NETWORK];
const tableOf = (vpc: unknown): Key => ['route table', vpc];

export const subnet = defineResource({
  type: 'AWS::EC2::Subnet',
  description: "A block of addresses in a VPC. It is an OS::Neutron::Subnet, joined to the VPC's router.",
  properties: {
    VpcId,
    CidrBlock: prop.string('The block of addresses.').required(),
    AvailabilityZone: prop.string('Only given back, as the attribute.'),
    Tags: neutronTags,
  },
  attributes: {
    AvailabilityZone: {
      kind: 'string',
      description: 'The property of that name.',
      compute: ({ properties }) => properties.AvailabilityZone,
    },
  },
  wraps: {
    type: 'OS::Neutron::Subnet',
    properties: { network: 'VpcId', cidr: 'CidrBlock', tags: asTags },
    async create(context, next) {
      await next();
      await setMainRoute(context, idOf(context), true);
    },
    async delete(context, next) {
      if (context.physicalId !== undefined) await setMainRoute(context, context.physicalId, false);
      await next();
    },
  },
});

export const networkInterface = defineResource({
  type: 'AWS::EC2::NetworkInterface',
  description: 'A port on a subnet. It is an OS::Neutron::Port.',
  properties: {
    SubnetId,
    PrivateIpAddress: prop.string('Its address.'),
    GroupSet: prop.list('Its security groups, by name or id.').updatable(),
    Description: prop.string("The port's name."),
    Tags: neutronTags,
    SourceDestCheck: ignored(prop.boolean),
  },
  attributes: {
    PrivateIpAddress: {
      kind: 'string',
      description: 'Its address.',
      freshness: 'stable',
      fetch: async (_, document) => ((await document()) as Port).fixed_ips[0]?.ip_address,
    },
  },
  handover: {
    adopt: async ({ cloud, properties, keep }) => keep({ network: await networkOf(cloud, properties.SubnetId) }),
  },
  wraps: {
    type: 'OS::Neutron::Port',
    properties: {
      name: 'Description',
      security_groups: 'GroupSet',
      network: (_, data) => data.network,
      fixed_ips: (given) => [{ subnet: given.SubnetId, ip_address: given.PrivateIpAddress }],
      tags: asTags,
    },
    async create(context, next) {
      await context.record({ data: { network: await networkOf(context.cloud, context.properties.SubnetId) } });
      await next();
    },
  },
});

export const routeTable = defineResource({
  type: 'AWS::EC2::RouteTable',
  description: "Another router for a VPC, with the same way out as the VPC's own. It is an OS::Neutron::Router.",
  properties: { VpcId, Tags: neutronTags },
  order: ({ properties }) => ({ provides: [tableOf(properties.VpcId)] }),
  wraps: {
    type: 'OS::Neutron::Router',
    properties: { tags: (given) => [tableTag(given.VpcId), ...(asTags(given) ?? [])] },
    async create(context, next) {
      const { cloud, properties } = context;
      await next();
      const router = await new RestItem(routers, cloud, idOf(context)).get();
      await setGateway(context, router, gatewayOf(await mainRouter(cloud, properties.VpcId)));
    },
  },
});

export const routeTableAssociation = defineResource({
  type: 'AWS::EC2::SubnetRouteTableAssociation',
  description: "Moves a subnet from its VPC's router to a route table. It is an OS::Neutron::RouterInterface.",
  properties: { RouteTableId: prop.idOf('neutron.router', 'The route table.').required(), SubnetId },
  order: () => ({ provides: [ROUTING] }),
  wraps: {
    type: 'OS::Neutron::RouterInterface',
    properties: { router: 'RouteTableId', subnet: 'SubnetId' },
    async create(context, next) {
      await setMainRoute(context, context.properties.SubnetId, false);
      await next();
    },
    async delete(context, next) {
      await next();
      await setMainRoute(context, context.properties.SubnetId, true);
    },
  },
});

async function wayOutOf(cloud: Cloud, vpc: string): Promise<{ router: string; network: string }> {
  const [router, network] = await Promise.all([mainRouter(cloud, vpc), externalNetwork(cloud)]);
  if (!router) throw new Error(`The network ${vpc} is not a VPC: no router has its name.`);
  return { router: String(router.id), network };
}

export const gatewayAttachment = defineResource({
  type: 'AWS::EC2::VPCGatewayAttachment',
  description: "Gives a VPC's router and route tables a way out, to the cloud's one external network.",
  properties: {
    VpcId,
    InternetGatewayId: prop.string('The gateway. All stand for the same external network.'),
    VpnGatewayId: ignored(prop.string),
  },
  order: ({ properties }) => ({ provides: [gatewayTo(ANY_NETWORK)], after: [tableOf(properties.VpcId)] }),
  claims: ({ properties }) => [`gateway of ${properties.VpcId}`],
  handover: { adopt: async ({ cloud, properties, keep }) => keep(await wayOutOf(cloud, properties.VpcId)) },
  wraps: {
    type: 'OS::Neutron::RouterGateway',
    properties: { router_id: (_, data) => data.router, network: (_, data) => data.network },
    async create(context, next) {
      const { cloud, properties } = context;
      const data = await wayOutOf(cloud, properties.VpcId);
      await context.record({ data });
      await next();
      for (const table of await routeTables(cloud, properties.VpcId)) await setGateway(context, table, data.network);
    },
    async delete(context, next) {
      if (!context.data.router) return;
      for (const table of await routeTables(context.cloud, context.properties.VpcId)) await setGateway(context, table);
      await next();
    },
  },
});
