import { localAccess, Stacks } from '../../src/runtime/index.js';
import { attr, group, hot, os, param, ref } from '../support/templates.js';

export const handoversOf = ({ runtime, cloudName }) => new Stacks(runtime, localAccess(runtime, cloudName));

/** By path, the physical ids of the resources that are not nested stacks. */
export const idsOf = ({ resources }) =>
  Object.fromEntries(
    resources
      .filter(({ path }) => !resources.some((other) => other.path.startsWith(`${path}/`)))
      .map(({ path, physicalId }) => [path, physicalId]),
  );

export const driftOf = async ({ stacks }, name) => (await stacks.plan(name, { repair: true })).changes;

/** Collects the calls that could change the sandbox. */
export function changingCalls({ cloud }) {
  const calls = [];
  cloud.intercept((request, proceed) => {
    if (!['GET', 'HEAD'].includes(request.method) && !request.path.endsWith('/auth/tokens'))
      calls.push(`${request.method} ${request.path}`);
    return proceed();
  });
  return calls;
}

const COLLECTIONS = ['networks', 'subnets', 'ports', 'routers', 'floatingips', 'security_groups', 'servers', 'volumes'];

export const inventory = async (sandbox) =>
  (await Promise.all(COLLECTIONS.map((name) => sandbox.list(name))))
    .flat()
    .map(({ id }) => id)
    .sort();

export const FILES = {
  'child.yaml': hot(
    { word: os('Heat::RandomString'), net: os('Neutron::Net', { name: param('name') }) },
    { word: attr('word', 'value') },
    { parameters: { name: { type: 'string' } } },
  ),
};

/** One of each kind of thing that an engine keeps to itself. */
export const application = (name, { count = 2, port = 22, subnet = 'subnet', public_key = undefined } = {}) =>
  hot(
    {
      net: os('Neutron::Net'),
      subnet: os('Neutron::Subnet', { network: ref('net'), cidr: '10.61.0.0/24' }),
      spare: os('Neutron::Subnet', { network: ref('net'), cidr: '10.62.0.0/24' }),
      router: os('Neutron::Router', { external_gateway_info: { network: 'public' } }),
      leg: os('Neutron::RouterInterface', { router: ref('router'), subnet: ref('subnet') }),
      rules: os('Neutron::SecurityGroup', { rules: [{ protocol: 'tcp', port_range_min: port, port_range_max: port }] }),
      port: os('Neutron::Port', {
        network: ref('net'),
        fixed_ips: [{ subnet: ref('subnet') }],
        security_groups: [ref('rules')],
      }),
      ip: os('Neutron::FloatingIP', { floating_network: 'public' }),
      link: os(
        'Neutron::FloatingIPAssociation',
        { floatingip_id: ref('ip'), port_id: ref('port') },
        { depends_on: 'leg' },
      ),
      key: os('Nova::KeyPair', { name: `${name}-key`, save_private_key: true, public_key }),
      boot: os('Heat::CloudConfig', { cloud_config: { password: param('password') } }),
      server: os('Nova::Server', {
        image: 'cirros',
        flavor: 'm1.tiny',
        key_name: ref('key'),
        networks: [{ subnet: ref(subnet) }],
        user_data_format: 'RAW',
        user_data: ref('boot'),
      }),
      disk: os('Cinder::Volume', { size: 1 }),
      plug: os('Cinder::VolumeAttachment', { instance_uuid: ref('server'), volume_id: ref('disk') }),
      words: group(count, os('Heat::RandomString')),
      child: { type: 'child.yaml', properties: { name: `${name}-inner` } },
    },
    {
      key: attr('key', 'private_key'),
      words: attr('words', 'value'),
      word: attr('child', 'word'),
      ip: attr('ip', 'floating_ip_address'),
    },
    { parameters: { password: { type: 'string', hidden: true } } },
  );
