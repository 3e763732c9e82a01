// A new version replaces the port, the server and its attachment, moves the floating IP, and changes the nested stack.
const ref = (name) => ({ get_resource: name });
const os = (type, properties = {}) => ({ type: `OS::${type}`, properties });
const hot = (parameters, resources) => ({ heat_template_version: '2021-04-16', parameters, resources });
const server = (properties) => os('Nova::Server', { image: 'cirros', flavor: 'm1.tiny', ...properties });

const app = hot(
  { subnet: { type: 'string' }, version: { type: 'string' } },
  {
    helper: server({ networks: [{ subnet: { get_param: 'subnet' } }], user_data: { get_param: 'version' } }),
    scratch: os('Cinder::Volume', { size: 1, metadata: { version: { get_param: 'version' } } }),
  },
);

export function stackBody(version) {
  const mac = `fa:16:3f:00:00:${version.toString(16).padStart(2, '0')}`;
  const resources = {
    net: os('Neutron::Net'),
    subnet: os('Neutron::Subnet', { network: ref('net'), cidr: '10.1.0.0/24' }),
    router: os('Neutron::Router', { external_gateway_info: { network: 'public' } }),
    link: os('Neutron::RouterInterface', { router: ref('router'), subnet: ref('subnet') }),
    port: os('Neutron::Port', {
      network: ref('net'),
      mac_address: mac,
      fixed_ips: [{ subnet: ref('subnet'), ip_address: '10.1.0.250' }],
    }),
    server: server({ networks: [{ port: ref('port') }], user_data: `v${version}` }),
    disk: os('Cinder::Volume', { size: 1 }),
    attachment: os('Cinder::VolumeAttachment', { volume_id: ref('disk'), instance_uuid: ref('server') }),
    address: os('Neutron::FloatingIP', { floating_network: 'public', port_id: ref('port') }),
    app: { type: 'app.yaml', properties: { subnet: ref('subnet'), version: { get_param: 'version' } } },
    group: os('Heat::AutoScalingGroup', {
      min_size: 1,
      max_size: 200,
      resource: server({ networks: [{ subnet: ref('subnet') }] }),
    }),
    grow: os('Heat::ScalingPolicy', {
      auto_scaling_group_id: ref('group'),
      adjustment_type: 'change_in_capacity',
      scaling_adjustment: 1,
    }),
  };
  return {
    template: hot({ version: { type: 'string' } }, resources),
    files: { 'app.yaml': JSON.stringify(app) },
    parameters: { version: String(version) },
  };
}

/** What one stack has in the cloud. */
export const censusOf = (members) => ({
  networks: 1,
  subnets: 1,
  routers: 1,
  floatingips: 1,
  volumes: 2,
  servers: 2 + members,
  ports: 2 + members,
});
