// What the importers of networks and of servers share.
import type { Cloud, Document, Links } from '../../../plugin/index.js';
import type { Item } from '../../shared/importing.js';
import type { RestApi } from '../../shared/rest-item.js';
import { floatingIps, networks, ports, routers, securityGroups, subnets } from '../api.js';
import type { Port } from '../port-settings.js';

export const isServers = ({ device_owner }: Port): boolean => String(device_owner).startsWith('compute:');

/** The project's items, and the networks and subnets of others that it can see. */
export class Neighbours {
  private readonly byId: Map<unknown, Item>;

  private constructor(
    private readonly projectId: string,
    private readonly lists: ReadonlyMap<RestApi, Item[]>,
  ) {
    this.byId = new Map([...lists.values()].flat().map((item) => [item.id, item]));
  }

  static async of(cloud: Cloud): Promise<Neighbours> {
    const { projectId } = await cloud.identity();
    const lists = [networks, subnets, routers, securityGroups, ports, floatingIps].map(async (api) => {
      const query = api === networks || api === subnets ? {} : { project_id: projectId };
      return [
        api,
        await cloud.service('network').list<Item>(api.collection.path, api.collection.items, { query }),
      ] as const;
    });
    return new Neighbours(projectId, new Map(await Promise.all(lists)));
  }

  own(api: RestApi): Item[] {
    return (this.lists.get(api) ?? []).filter((item) => (item.project_id ?? item.tenant_id) === this.projectId);
  }

  get(id: unknown): Document | undefined {
    return this.byId.get(id);
  }

  link(links: Links, kind: string, id: unknown): object | undefined {
    return links.to(id, { kind: `neutron.${kind}`, name: this.get(id)?.name });
  }

  /** Each project has a group called "default", so that name serves anywhere. */
  group(links: Links, id: unknown): unknown {
    return this.get(id)?.name === 'default' ? 'default' : this.link(links, 'security_group', id);
  }

  /** Nothing where a port has the groups that it would get anyway. */
  groupsOf(links: Links, port: Port): unknown[] | undefined {
    const groups = ((port.security_groups ?? []) as string[]).map((id) => this.group(links, id));
    return port.port_security_enabled === false || (groups.length === 1 && groups[0] === 'default')
      ? undefined
      : groups;
  }

  /** Whether a port has just the gateway addresses of its subnets. */
  isGateway({ fixed_ips }: Port): boolean {
    return fixed_ips.every(({ subnet_id, ip_address }) => this.get(subnet_id)?.gateway_ip === ip_address);
  }

  /** The addresses that can be asked for. On the other subnets, Neutron derives them from the MAC address. */
  chosenAddresses({ fixed_ips }: Port): Port['fixed_ips'] {
    return fixed_ips.filter(({ subnet_id }) => !/slaac|stateless/.test(String(this.get(subnet_id)?.ipv6_address_mode)));
  }
}
