// The most used OpenStack types, seen only through the Heat API. Run with --jobs 3 where quotas are small.
import { randomUUID } from 'node:crypto';

const PUBLIC_KEY = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g test';

const hot = (resources, values = {}) => ({
  heat_template_version: '2021-04-16',
  resources,
  outputs: Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value }])),
});
const os = (type, properties = {}, more) => ({ type: `OS::${type}`, properties, ...more });
const ref = (name) => ({ get_resource: name });
const attr = (...path) => ({ get_attr: path });
const network = (subnet) => ({
  net: os('Neutron::Net'),
  subnet: os('Neutron::Subnet', { network: ref('net'), cidr: '10.1.0.0/24', ...subnet }),
});
const port = (properties) => os('Neutron::Port', { network: ref('net'), ...properties });
const server = (properties) =>
  os('Nova::Server', { image: 'cirros', flavor: 'm1.tiny', networks: [{ network: 'private' }], ...properties });
const volume = (properties) => os('Cinder::Volume', { size: 1, ...properties });

const unique = () => `u${randomUUID().slice(0, 8)}`;
const pick = (object, names) => Object.fromEntries(names.split(' ').map((name) => [name, object[name]]));
const ids = async (stack) =>
  Object.fromEntries((await stack.resources()).map((r) => [r.resource_name, r.physical_resource_id]));
/** What the cloud says about a resource now. */
const shown = async (stack, name) =>
  (await stack.call('GET', `/resources/${name}?with_attr=show`)).json.resource.attributes.show;
const rules = (group, direction) =>
  group.security_group_rules
    .filter((r) => r.direction === direction)
    .map((r) =>
      [
        r.ethertype,
        r.protocol,
        r.port_range_min,
        r.port_range_max,
        r.remote_group_id === group.id ? 'itself' : r.remote_ip_prefix,
      ]
        .filter(Boolean)
        .join(' '),
    )
    .sort();

/** Updates; gives the status and the resources whose physical id changed. */
async function updated(stack, template) {
  const before = await ids(stack);
  const status = await stack.update(template);
  const after = await ids(stack);
  return {
    status,
    replaced: Object.keys(before)
      .filter((name) => name in after && after[name] !== before[name])
      .sort(),
  };
}

/** A case on one stack, which must be created and, at the end, deleted. */
const on = (template, run) => async (t) => {
  const stack = await t.create(template);
  if (stack.status !== 'CREATE_COMPLETE') throw new Error(`create gave ${stack.status ?? stack.refused}`);
  await run(t, stack);
  t.see('delete', await stack.delete());
};

export default {
  // Neutron

  'a network is renamed and switched off in place': on(
    hot({ net: os('Neutron::Net', { name: 'first', tags: ['a', 'b'] }) }),
    async (t, stack) => {
      const before = await shown(stack, 'net');
      t.see('before', [pick(before, 'name admin_state_up shared'), before.tags.sort()]);
      t.see(
        'update',
        await updated(
          stack,
          hot(
            { net: os('Neutron::Net', { name: 'second', admin_state_up: false, tags: ['c'] }) },
            { name: attr('net', 'name') },
          ),
        ),
      );
      t.see('after', pick(await shown(stack, 'net'), 'name admin_state_up tags'));
      t.see('outputs', await stack.outputs());
    },
  ),
  'a subnet gets a gateway, a pool and a name by default': on(
    hot(
      network(),
      Object.fromEntries(
        ['cidr', 'gateway_ip', 'allocation_pools', 'ip_version', 'enable_dhcp', 'dns_nameservers'].map((name) => [
          name,
          attr('subnet', name),
        ]),
      ),
    ),
    async (t, stack) => {
      const subnet = await shown(stack, 'subnet');
      t.see('outputs', await stack.outputs());
      t.see('named after the stack', subnet.name.startsWith(`${stack.name}-subnet-`));
      t.see('joined', [
        subnet.network_id === (await ids(stack)).net,
        (await shown(stack, 'net')).subnets.includes(subnet.id),
      ]);
    },
  ),
  'a subnet changes its servers, routes and pool in place': on(
    hot(network({ dns_nameservers: ['10.9.9.1'] })),
    async (t, stack) => {
      const changes = {
        dns_nameservers: ['10.9.9.2', '10.9.9.3'],
        host_routes: [{ destination: '10.8.0.0/16', nexthop: '10.1.0.9' }],
        allocation_pools: [{ start: '10.1.0.20', end: '10.1.0.30' }],
        enable_dhcp: false,
      };
      t.see('update', await updated(stack, hot(network(changes))));
      t.see('after', pick(await shown(stack, 'subnet'), 'dns_nameservers host_routes allocation_pools enable_dhcp'));
    },
  ),
  'a new cidr replaces the subnet and moves its port': on(
    hot({ ...network(), port: port({ fixed_ips: [{ subnet: ref('subnet') }] }) }),
    async (t, stack) => {
      t.see(
        'update',
        await updated(
          stack,
          hot({ ...network({ cidr: '10.2.0.0/24' }), port: port({ fixed_ips: [{ subnet: ref('subnet') }] }) }),
        ),
      );
      t.see(
        'addresses',
        (await shown(stack, 'port')).fixed_ips.map((ip) => ip.ip_address.replace(/\d+$/, 'x')),
      );
    },
  ),
  'a port that names only its network waits for the subnet': on(
    hot(
      { port: port(), ...network() },
      { ips: attr('port', 'fixed_ips'), cidr: attr('port', 'subnets', 0, 'cidr'), mac: attr('port', 'mac_address') },
    ),
    async (t, stack) => {
      const { ips, cidr, mac } = await stack.outputs();
      const { subnet } = await ids(stack);
      t.see(
        'addresses',
        ips.map((ip) => [ip.ip_address.startsWith('10.1.0.'), ip.subnet_id === subnet]),
      );
      t.see('attributes', [cidr, /^([0-9a-f]{2}:){5}[0-9a-f]{2}$/.test(mac)]);
    },
  ),
  'a port changes its address and address pairs in place': on(
    hot({ ...network(), port: port({ fixed_ips: [{ ip_address: '10.1.0.50' }] }) }),
    async (t, stack) => {
      const changed = port({
        name: 'vip',
        fixed_ips: [{ ip_address: '10.1.0.51' }],
        allowed_address_pairs: [{ ip_address: '10.1.0.200' }],
      });
      t.see(
        'update',
        await updated(
          stack,
          hot(
            { ...network(), port: changed },
            {
              ip: attr('port', 'fixed_ips', 0, 'ip_address'),
              pair: attr('port', 'allowed_address_pairs', 0, 'ip_address'),
              name: attr('port', 'name'),
            },
          ),
        ),
      );
      t.see('outputs', await stack.outputs());
    },
  ),
  'a replaced port keeps its fixed address': on(
    hot({ ...network(), port: port({ fixed_ips: [{ ip_address: '10.1.0.50' }] }) }),
    async (t, stack) => {
      await stack.call('PATCH', '/resources/port', { mark_unhealthy: true });
      t.see(
        'update',
        await updated(stack, hot({ ...network(), port: port({ fixed_ips: [{ ip_address: '10.1.0.50' }] }) })),
      );
      t.see(
        'addresses',
        (await shown(stack, 'port')).fixed_ips.map((ip) => ip.ip_address),
      );
    },
  ),
  'a router gains a gateway in place': on(
    hot({ router: os('Neutron::Router', { name: 'edge' }) }),
    async (t, stack) => {
      t.see('before', pick(await shown(stack, 'router'), 'name external_gateway_info'));
      t.see(
        'update',
        await updated(
          stack,
          hot(
            { router: os('Neutron::Router', { name: 'edge', external_gateway_info: { network: 'public' } }) },
            { gateway: attr('router', 'external_gateway_info') },
          ),
        ),
      );
      const { gateway } = await stack.outputs();
      t.see('gateway', [/^[0-9a-f-]{36}$/.test(gateway.network_id), gateway.external_fixed_ips.length > 0]);
    },
  ),
  'a floating IP waits for the router interface that it needs': on(
    hot(
      {
        ip: os('Neutron::FloatingIP', { floating_network: 'public', port_id: ref('port') }),
        port: port({ fixed_ips: [{ subnet: ref('subnet'), ip_address: '10.1.0.50' }] }),
        link: os('Neutron::RouterInterface', { router: ref('router'), subnet: ref('subnet') }),
        router: os('Neutron::Router', { external_gateway_info: { network: 'public' } }),
        ...network(),
      },
      {
        fixed: attr('ip', 'fixed_ip_address'),
        floating: attr('ip', 'floating_ip_address'),
        router: attr('ip', 'router_id'),
      },
    ),
    async (t, stack) => {
      const { fixed, floating, router } = await stack.outputs();
      t.see('outputs', [fixed, /^(\d+\.){3}\d+$/.test(floating), router === (await ids(stack)).router]);
    },
  ),
  'an association moves a floating IP between ports': async (t) => {
    const template = (to) =>
      hot({
        ip: os('Neutron::FloatingIP', { floating_network: 'public' }),
        blue: port({ network: 'private' }),
        green: port({ network: 'private' }),
        ...(to && { tie: os('Neutron::FloatingIPAssociation', { floatingip_id: ref('ip'), port_id: ref(to) }) }),
      });
    await on(template('blue'), async (t, stack) => {
      const known = await ids(stack);
      const holder = () =>
        shown(stack, 'ip').then(({ port_id }) => ['blue', 'green'].find((name) => known[name] === port_id));
      t.see('first', await holder());
      t.see('moved', [await stack.update(template('green')), await holder()]);
      t.see('released', [await stack.update(template()), await holder(), (await ids(stack)).ip === known.ip]);
    })(t);
  },
  'a security group changes its rules in place': on(
    hot({
      group: os('Neutron::SecurityGroup', {
        description: 'web',
        rules: [
          { protocol: 'tcp', port_range_min: 22, port_range_max: 22, remote_ip_prefix: '10.0.0.0/8' },
          { remote_mode: 'remote_group_id' },
        ],
      }),
    }),
    async (t, stack) => {
      const before = await shown(stack, 'group');
      t.see('before', [before.description, rules(before, 'ingress'), rules(before, 'egress')]);
      t.see(
        'update',
        await updated(
          stack,
          hot({
            group: os('Neutron::SecurityGroup', {
              description: 'web',
              rules: [
                { protocol: 'icmp' },
                { direction: 'egress', protocol: 'udp', port_range_min: 53, port_range_max: 53 },
              ],
            }),
          }),
        ),
      );
      const after = await shown(stack, 'group');
      t.see('after', [rules(after, 'ingress'), rules(after, 'egress')]);
    },
  ),
  'a rule of its own is replaced when it changes': async (t) => {
    const template = (number) =>
      hot({
        group: os('Neutron::SecurityGroup'),
        rule: os('Neutron::SecurityGroupRule', {
          security_group: ref('group'),
          protocol: 'tcp',
          port_range_min: number,
          port_range_max: number,
        }),
        port: port({ network: 'private', security_groups: [ref('group')] }),
      });
    await on(template(80), async (t, stack) => {
      t.see('update', await updated(stack, template(443)));
      const group = await shown(stack, 'group');
      t.see('rules', rules(group, 'ingress'));
      t.see(
        'on the port',
        (await shown(stack, 'port')).security_groups.map((id) => id === group.id),
      );
    })(t);
  },
  'deprecated property names work, and dropping them replaces nothing': async (t) => {
    const template = (suffix) =>
      hot({
        net: os('Neutron::Net'),
        subnet: os('Neutron::Subnet', { [`network${suffix}`]: ref('net'), cidr: '10.1.0.0/24' }),
        port: os('Neutron::Port', {
          [`network${suffix}`]: ref('net'),
          fixed_ips: [{ [`subnet${suffix}`]: ref('subnet') }],
        }),
        router: os('Neutron::Router'),
        link: os('Neutron::RouterInterface', {
          [`router${suffix}`]: ref('router'),
          [`subnet${suffix}`]: ref('subnet'),
        }),
      });
    await on(template('_id'), async (t, stack) => t.see('update', await updated(stack, template(''))))(t);
  },
  'naming a network by its id instead of its name replaces nothing': on(
    hot({ port: port({ network: 'private' }) }, { id: attr('port', 'network_id') }),
    async (t, stack) => {
      t.see('update', await updated(stack, hot({ port: port({ network: (await stack.outputs()).id }) })));
    },
  ),

  // Nova

  'a server reports its name and addresses': on(
    hot(
      { server: server({ name: 'web-1' }) },
      {
        name: attr('server', 'name'),
        networks: attr('server', 'networks'),
        addresses: attr('server', 'addresses'),
        first: attr('server', 'first_address'),
      },
    ),
    async (t, stack) => {
      const { name, networks, addresses, first } = await stack.outputs();
      t.see('outputs', [
        name,
        networks.private.map((ip) => ip === first),
        addresses.private.map((a) => [a.addr === first, typeof a.port]),
      ]);
      t.see('shown', pick(await shown(stack, 'server'), 'name status'));
    },
  ),
  'a server changes its name and metadata in place': on(
    hot({ server: server({ name: 'old', metadata: { role: 'web', stale: 'yes' } }) }),
    async (t, stack) => {
      t.see(
        'update',
        await updated(stack, hot({ server: server({ name: 'new', metadata: { role: 'db', weight: 5 } }) })),
      );
      t.see('after', pick(await shown(stack, 'server'), 'name metadata'));
    },
  ),
  'a new flavor resizes the server': on(hot({ server: server() }), async (t, stack) => {
    t.see('update', await updated(stack, hot({ server: server({ flavor: 'm1.small' }) })));
    const after = await shown(stack, 'server');
    t.see('after', [after.status, after.flavor.original_name]);
  }),
  'new user_data replaces the server, unless the policy is IGNORE': on(
    hot({
      replaced: server({ user_data: 'one' }),
      kept: server({ user_data: 'one', user_data_update_policy: 'IGNORE' }),
    }),
    async (t, stack) => {
      t.see(
        'update',
        await updated(
          stack,
          hot({
            replaced: server({ user_data: 'two' }),
            kept: server({ user_data: 'two', user_data_update_policy: 'IGNORE' }),
          }),
        ),
      );
    },
  ),
  'a replaced server takes over its port': async (t) => {
    const template = (user_data) =>
      hot({
        port: port({ network: 'private' }),
        server: server({ networks: [{ port: ref('port') }], user_data_format: 'RAW', user_data }),
      });
    await on(template('one'), async (t, stack) => {
      t.see('update', await updated(stack, template('two')));
      t.see('attached to the new server', (await shown(stack, 'port')).device_id === (await ids(stack)).server);
    })(t);
  },
  'a server joins a second network in place': async (t) => {
    const template = (...more) =>
      hot(
        {
          ...network(),
          net: os('Neutron::Net', { name: 'back' }),
          server: server({ networks: [{ network: 'private' }, ...more] }),
        },
        { networks: attr('server', 'networks') },
      );
    await on(template(), async (t, stack) => {
      const before = (await stack.outputs()).networks;
      t.see('update', await updated(stack, template({ network: ref('net'), fixed_ip: '10.1.0.60' })));
      const { networks } = await stack.outputs();
      t.see('addresses', [networks.back, networks.private[0] === before.private[0]]);
    })(t);
  },
  'a server uses a key pair and a server group': async (t) => {
    const name = unique();
    await on(
      hot(
        {
          key: os('Nova::KeyPair', { name, public_key: PUBLIC_KEY }),
          group: os('Nova::ServerGroup', { policies: ['affinity'] }),
          server: server({ key_name: ref('key'), scheduler_hints: { group: ref('group') } }),
        },
        { ref: ref('key'), public_key: attr('key', 'public_key') },
      ),
      async (t, stack) => {
        const [outputs, machine] = [await stack.outputs(), await shown(stack, 'server')];
        t.see('key', [outputs.ref === name, outputs.public_key === PUBLIC_KEY, machine.key_name === name]);
        t.see(
          'members',
          (await shown(stack, 'group')).members.map((id) => id === machine.id),
        );
      },
    )(t);
  },
  'what the cloud does not have does not succeed': async (t) => {
    const faults = {
      image: server({ image: 'no-such-image' }),
      flavor: server({ flavor: 'no-such-flavor' }),
      key: server({ key_name: 'no-such-key' }),
      network: port({ network: 'no-such-network' }),
    };
    for (const [label, resource] of Object.entries(faults)) await t.evaluate(hot({ resource }), {}, label);
  },

  // Cinder

  'a volume is renamed in place and refuses to shrink': on(
    hot({ disk: volume({ size: 2, name: 'data', metadata: { tier: 'hot' } }) }),
    async (t, stack) => {
      const template = (size) =>
        hot(
          { disk: volume({ size, name: 'old data', metadata: { tier: 'cold' } }) },
          { size: attr('disk', 'size'), name: attr('disk', 'display_name'), status: attr('disk', 'status') },
        );
      t.see('rename', await updated(stack, template(2)));
      t.see('outputs', await stack.outputs());
      t.see('tier', (await shown(stack, 'disk')).metadata.tier);
      const { status, replaced } = await updated(stack, template(1));
      t.see('shrink', { succeeded: status === 'UPDATE_COMPLETE', replaced });
    },
  ),
};
