// A VPC is a network and a router of the same name. Each of its route tables is another router, with a tag that says so.
import { type Cloud, type Context, type Document, segment, unlessGone } from '../../plugin/index.js';
import { networks, routers, subnets } from '../neutron/api.js';
import { whenAllowed } from '../shared/patience.js';
import { outlookOf, RestItem } from '../shared/rest-item.js';

export const tableTag = (vpc: string): string => `vpc=${vpc}`;

/** A network that is not a VPC has none. */
export async function mainRouter(cloud: Cloud, vpc: unknown): Promise<Document | undefined> {
  const network = await new RestItem(networks, cloud, String(vpc)).read();
  if (!network?.name) return undefined;
  const query = { name: String(network.name), project_id: String(network.project_id) };
  const [router, another] = await cloud.service('network').list('/routers', 'routers', { query });
  if (another) throw new Error(`Several routers have the name of the VPC, "${network.name}".`);
  return router;
}

export async function routeTables(cloud: Cloud, vpc: string): Promise<Document[]> {
  const all = await cloud.service('network').list('/routers', 'routers', { query: { tags: tableTag(vpc) } });
  return all.filter(({ tags }) => (tags as string[] | undefined)?.includes(tableTag(vpc)));
}

export async function networkOf(cloud: Cloud, subnet: string): Promise<string | undefined> {
  return (await new RestItem(subnets, cloud, subnet).read())?.network_id as string | undefined;
}

export async function externalNetwork(cloud: Cloud): Promise<string> {
  const all = await cloud.service('network').list('/networks', 'networks', { query: { 'router:external': true } });
  if (all.length !== 1) throw new Error(`This needs exactly one external network, and the cloud has ${all.length}.`);
  return String(all[0]?.id);
}

export const gatewayOf = (router: Document | undefined): string | undefined =>
  (router?.external_gateway_info as { network_id: string } | null | undefined)?.network_id;

/** Without a network, removes the gateway. */
export async function setGateway(context: Context<unknown>, router: Document, network?: string): Promise<void> {
  if (gatewayOf(router) === network) return;
  const item = new RestItem(routers, context.cloud, String(router.id));
  const change = { external_gateway_info: network ? { network_id: network } : null };
  await whenAllowed(context, outlookOf(routers, 'delete'), () => item.change(context, change));
}

/** Joins a subnet to its VPC's own router, or parts them. It does nothing if that is so already. */
export async function setMainRoute(context: Context<unknown>, subnet: string, isWanted: boolean): Promise<void> {
  const { cloud } = context;
  const neutron = cloud.service('network');
  const network = await networkOf(cloud, subnet);
  const router = network && (await mainRouter(cloud, network));
  if (!router) return;
  type Port = { fixed_ips: { subnet_id: string }[] };
  const ports = await neutron.list<Port>('/ports', 'ports', { query: { device_id: String(router.id) } });
  if (isWanted === ports.some(({ fixed_ips }) => fixed_ips.some(({ subnet_id }) => subnet_id === subnet))) return;
  const path = `/routers/${segment(String(router.id))}/${isWanted ? 'add' : 'remove'}_router_interface`;
  const send = (): Promise<unknown> => neutron.put(path, { subnet_id: subnet }, { repeatable: !isWanted });
  await (isWanted ? send() : whenAllowed(context, outlookOf(routers, 'delete'), () => unlessGone(send())));
}
