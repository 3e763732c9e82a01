// What the cloud has of a stack, in a form that is the same up to ids, default names and allocated addresses.
import { unlessGone } from '../../src/openstack/index.js';

const pick = (item, names) => Object.fromEntries(names.split(' ').map((name) => [name, item[name]]));
const sorted = (items) => items.toSorted((a, b) => JSON.stringify(a).localeCompare(JSON.stringify(b)));

/** By the end of a type's name: its service, its collection, and what to keep of its document. */
const KINDS = {
  Net: [
    'network',
    'networks',
    async (net, list) => ({
      subnets: net.subnets,
      ports: (await list('network', 'ports', { network_id: net.id }))
        // Neutron and Octavia make these for themselves.
        .filter(({ device_owner }) => !/dhcp|Octavia/.test(device_owner))
        .map((port) => pick(port, 'device_id fixed_ips security_groups')),
    }),
  ],
  Subnet: ['network', 'subnets', (subnet) => pick(subnet, 'cidr gateway_ip allocation_pools')],
  Port: ['network', 'ports', (port) => pick(port, 'device_id fixed_ips')],
  Router: ['network', 'routers', (router) => ({ routes: router.routes, isOut: Boolean(router.external_gateway_info) })],
  FloatingIP: ['network', 'floatingips', (ip) => pick(ip, 'port_id fixed_ip_address router_id')],
  SecurityGroup: [
    'network',
    'security-groups',
    (group) => ({
      rules: group.security_group_rules.map((rule) =>
        pick(rule, 'direction ethertype protocol port_range_min remote_ip_prefix'),
      ),
    }),
  ],
  Server: [
    'compute',
    'servers',
    async (server, list) => {
      const ports = await list('network', 'ports', { device_id: server.id });
      const portOf = (each) => ports.find(({ mac_address }) => mac_address === each['OS-EXT-IPS-MAC:mac_addr']).id;
      const addresses = Object.values(server.addresses).flat();
      const order = addresses.map((each) => `${portOf(each)} ${each.addr}`).join();
      return {
        status: server.status,
        isNamed: server.name === 'web',
        order,
        addresses: addresses.map(({ addr }) => addr),
      };
    },
  ],
  Volume: [
    'block-storage',
    'volumes',
    ({ status, attachments }) => ({ status, servers: attachments.map((each) => each.server_id) }),
  ],
  LoadBalancer: ['load-balancer', 'lbaas/loadbalancers', (balancer) => pick(balancer, 'listeners pools')],
  Listener: ['load-balancer', 'lbaas/listeners', (listener) => pick(listener, 'protocol default_pool_id l7policies')],
  Pool: [
    'load-balancer',
    'lbaas/pools',
    async (pool, list) => ({
      protocol: pool.protocol,
      members: (await list('load-balancer', `lbaas/pools/${pool.id}/members`)).map((each) => pick(each, 'id address')),
    }),
  ],
  L7Policy: ['load-balancer', 'lbaas/l7policies', (policy) => pick(policy, 'name position')],
};

const kindOf = ({ type }) => KINDS[type.split('::').at(-1)];

/** The cloud's document of each resource that has one. */
export async function documentsOf(session, resources) {
  const found = [];
  for (const resource of resources.filter((each) => kindOf(each) && each.physicalId)) {
    const [service, path] = kindOf(resource);
    const reply = await unlessGone(session.service(service).get(`/${path}/${resource.physicalId}`));
    if (reply) found.push([resource, Object.values(reply)[0]]);
  }
  return found;
}

export async function pictureOf(session, { resources, outputs }, template) {
  const list = (service, path, query) => session.service(service).list(`/${path}`, path.split('/').at(-1), { query });
  const picture = {};
  for (const [resource, document] of await documentsOf(session, resources))
    picture[resource.path] = await kindOf(resource)[2](document, list);
  const server = picture.server ?? picture.machine;
  if (server)
    picture.reader = { isFresh: String(outputs.addresses.toSorted()) === String(server.addresses.toSorted()) };

  const paths = new Map(
    resources.filter(({ type }) => !/Attachment|RouteSet/.test(type)).map((each) => [each.physicalId, each.path]),
  );
  const written = JSON.stringify(template);
  const text = JSON.stringify(picture)
    .replace(/[0-9a-f]{8}-[0-9a-f-]{27}/g, (id) => paths.get(id) ?? 'ID')
    .replace(/\b(10\.\d+)\.\d+\.\d+(?![\d/])/g, (ip, start) =>
      written.includes(`"${ip}"`) && /\.[12]0$/.test(ip) ? ip : `${start}.*`,
    );
  return JSON.parse(text, (_, value) => (Array.isArray(value) ? sorted(value) : value));
}
