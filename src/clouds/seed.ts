// Reads from a real cloud what the sandbox needs to resemble it.
import { type Cloud, type Document, type Service, segment } from '../plugin/index.js';
import type { SandboxSeed } from '../sandbox/index.js';

/** What Glance sets by itself, or what says where an image's bytes are and who may see it. */
const NOT_COPIED =
  /^(status|visibility|protected|owner|checksum|size|virtual_size|created_at|updated_at|self|file|schema|stores|direct_url|locations|os_hash_\w+|os_glance\w*)$/;

const QUOTAS = {
  compute: ['instances', 'cores', 'ram', 'key_pairs', 'server_groups', 'server_group_members', 'metadata_items'],
  network: ['network', 'subnet', 'port', 'router', 'floatingip', 'security_group', 'security_group_rule'],
  volume: ['volumes', 'gigabytes', 'snapshots', 'backups', 'backup_gigabytes'],
};

function only(document: Document, keep: (name: string) => boolean): Document {
  return Object.fromEntries(Object.entries(document).filter(([name, value]) => keep(name) && value !== null));
}

const pick = (document: Document, ...names: string[]): Document => only(document, (name) => names.includes(name));

async function images(cloud: Cloud): Promise<Document[]> {
  const all = await cloud.service('image').list('/images', 'images', { query: { status: 'active' } });
  // The oldest first, so that the newest of a kind is still the newest.
  const ordered = all
    .filter(({ name }) => name)
    .toSorted((a, b) => String(a.created_at).localeCompare(String(b.created_at)));
  return ordered.map((image) => only(image, (name) => !NOT_COPIED.test(name)));
}

async function flavors(cloud: Cloud): Promise<Document[]> {
  return (await cloud.service('compute').list('/flavors/detail', 'flavors')).map((flavor) => ({
    ...pick(flavor, 'id', 'name', 'vcpus', 'ram', 'disk', 'extra_specs'),
    swap: flavor.swap || 0,
    ephemeral: flavor['OS-FLV-EXT-DATA:ephemeral'],
  }));
}

/** For each network behind a router, the external network that the router leads to. */
async function gateways(neutron: Service, project_id: string): Promise<Map<unknown, unknown>> {
  const found = new Map<unknown, unknown>();
  for (const { id, external_gateway_info } of await neutron.list('/routers', 'routers', { query: { project_id } })) {
    const outer = (external_gateway_info as Document | null)?.network_id;
    const legs = outer ? await neutron.list('/ports', 'ports', { query: { device_id: String(id) } }) : [];
    for (const leg of legs) if (/interface/.test(String(leg.device_owner))) found.set(leg.network_id, outer);
  }
  return found;
}

async function networks(cloud: Cloud): Promise<Document[]> {
  const neutron = cloud.service('network');
  const { projectId } = await cloud.identity();
  const [all, subnets] = await Promise.all([
    neutron.list('/networks', 'networks'),
    neutron.list('/subnets', 'subnets'),
  ]);
  const byNetwork = new Map<unknown, Document[]>(all.map(({ id }) => [id, []]));
  for (const subnet of subnets) {
    const copied = pick(subnet, 'id', 'name', 'cidr', 'enable_dhcp', 'allocation_pools', 'dns_nameservers', 'tags');
    byNetwork.get(subnet.network_id)?.push({ ...copied, gateway_ip: subnet.gateway_ip });
  }
  // An administrator sees other projects' networks too.
  const usable = all.filter(
    (network) => network.shared || network['router:external'] || network.project_id === projectId,
  );
  const exits = await gateways(neutron, projectId);
  const ids = new Set(usable.map(({ id }) => id));
  return usable.map((network, index) => {
    const visible = byNetwork.get(network.id) ?? [];
    // Most clouds hide the subnets of an external network, and a floating IP needs one.
    const isHidden = network['router:external'] && visible.length === 0;
    return {
      ...pick(network, 'id', 'name', 'router:external', 'shared', 'mtu', 'port_security_enabled', 'tags'),
      gateway: ids.has(exits.get(network.id)) ? exits.get(network.id) : undefined,
      subnets: isHidden ? [{ cidr: `198.18.${index % 256}.0/24`, enable_dhcp: false }] : visible,
    };
  });
}

async function quotas(cloud: Cloud): Promise<Document> {
  const project = segment((await cloud.identity()).projectId);
  const places = [
    ['compute', 'compute', `/os-quota-sets/${project}`, 'quota_set'],
    ['network', 'network', `/quotas/${project}`, 'quota'],
    ['volume', 'block-storage', `/os-quota-sets/${project}`, 'quota_set'],
  ] as const;
  const limits: Document = {};
  for (const [name, service, path, item] of places) {
    if (await cloud.hasService(service))
      limits[name] = pick((await cloud.service(service).get(path))[item] as Document, ...QUOTAS[name]);
  }
  return limits;
}

/** Things keep their ids, so templates that use ids work too. A service that the cloud lacks is left out. */
export async function seedFrom(cloud: Cloud): Promise<SandboxSeed> {
  const from = async (service: string, read: typeof images): Promise<Document[]> =>
    (await cloud.hasService(service)) ? read(cloud) : [];
  return {
    images: await from('image', images),
    flavors: await from('compute', flavors),
    networks: await from('network', networks),
    quotas: await quotas(cloud),
  } as SandboxSeed;
}
