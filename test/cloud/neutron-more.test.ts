import { expect, test } from 'vitest';
import { attr, hot, network, newStack, os, port, ref, routed, server, unique } from './support.js';

test.concurrent('a QoS policy and its rules change in place, and a renamed rule takes the place of the old', async (test) => {
  const stack = await newStack({ test, admin: true });
  const policy = ref('policy');
  const template = (size, limitName) =>
    hot(
      {
        policy: os('Neutron::QoSPolicy', { name: `${stack.name}-${size}` }),
        [limitName]: os('Neutron::QoSBandwidthLimitRule', { policy, max_kbps: 1000 * size }),
        inward: os('Neutron::QoSBandwidthLimitRule', { policy, max_kbps: 500 * size, direction: 'ingress' }),
        mark: os('Neutron::QoSDscpMarkingRule', { policy, dscp_mark: 8 * size }),
        floor: os('Neutron::QoSMinimumBandwidthRule', { policy, min_kbps: 10 * size }),
        packets: os('Neutron::QoSMinimumPacketRateRule', { policy, min_kpps: size, direction: 'any' }),
      },
      { rules: attr('policy', 'rules') },
    );
  await stack.up(template(1, 'limit'));
  const { replaced, outputs } = await stack.up(template(2, 'renamed'));
  const sizes = outputs.rules.map((rule) => rule.max_kbps ?? rule.dscp_mark ?? rule.min_kbps ?? rule.min_kpps);
  expect([replaced, sizes.sort((a, b) => a - b)]).toEqual([[], [2, 16, 20, 1000, 2000]]);
  expect(await stack.shown('policy')).toMatchObject({ name: `${stack.name}-2`, description: '' });
});

test.concurrent('a subnet is cut from a pool in an address scope', async (test) => {
  const stack = await newStack({ test });
  const template = (name, prefixes) =>
    hot({
      scope: os('Neutron::AddressScope', { name }),
      pool: os('Neutron::SubnetPool', {
        name,
        prefixes,
        address_scope: ref('scope'),
        default_prefixlen: 26,
        tags: [name],
      }),
      ...network({ cidr: undefined, subnetpool: ref('pool') }),
    });
  await stack.up(template('one', ['10.4.0.0/24']));
  expect((await stack.up(template('two', ['10.4.0.0/24', '10.4.1.0/24']))).replaced).toEqual([]);
  expect((await stack.shown('scope')).name).toBe('two');
  expect(await stack.shown('pool')).toMatchObject({ name: 'two', tags: ['two'], address_scope_id: stack.id('scope') });
  expect((await stack.shown('subnet')).cidr).toMatch(/^10\.4\.0\.\d+\/26$/);
});

test.concurrent('a provider network gains a segment, and sharing by a policy is not its drift', async (test) => {
  const stack = await newStack({ test, admin: true });
  const { projectId } = await (await stack.target.session()).identity();
  const template = (name, target_tenant) =>
    hot(
      {
        net: os('Neutron::ProviderNet', { name, network_type: 'vxlan', physical_network: '', shared: false }),
        segment: os('Neutron::Segment', { name, network: ref('net'), network_type: 'vxlan' }),
        share: os('Neutron::RBACPolicy', {
          object_type: 'network',
          object_id: ref('net'),
          action: 'access_as_shared',
          target_tenant,
        }),
        policy: os('Neutron::QoSPolicy'),
        open: os('Neutron::RBACPolicy', {
          object_type: 'qos_policy',
          object_id: ref('policy'),
          action: 'access_as_shared',
          target_tenant: '*',
        }),
      },
      { segments: attr('net', 'segments') },
    );
  await stack.up(template(unique(), 'f'.repeat(32)));
  const name = unique();
  const { replaced, outputs } = await stack.up(template(name, projectId));
  expect([replaced, outputs.segments.map((segment) => segment.name)]).toEqual([[], [null, name]]);
  expect((await stack.shown('share')).target_tenant).toBe(projectId);
});

test.concurrent("a trunk's ports change, even while it is disabled, and are repaired", async (test) => {
  const stack = await newStack({ test });
  const carried = (name, segmentation_id) => ({ port: ref(name), segmentation_type: 'vlan', segmentation_id });
  const template = (sub_ports, admin_state_up) =>
    hot({
      ...network(),
      parent: port(),
      a: port(),
      b: port(),
      trunk: os('Neutron::Trunk', { port: ref('parent'), sub_ports, admin_state_up }),
    });
  await stack.up(template([carried('a', 10)]));
  await stack
    .service('network')
    .put(`/trunks/${stack.id('trunk')}/remove_subports`, { sub_ports: [{ port_id: stack.id('a') }] });
  expect(await stack.drift()).toEqual(['update trunk sub_ports']);
  await stack.repair();
  await stack.up(template([carried('a', 11), carried('b', 10)], false));
  const { sub_ports, admin_state_up } = await stack.shown('trunk');
  const vlans = Object.fromEntries(sub_ports.map((each) => [each.port_id, each.segmentation_id]));
  expect([vlans, admin_state_up]).toEqual([{ [stack.id('a')]: 11, [stack.id('b')]: 10 }, false]);
});

test.concurrent('routes and forwarded ports wait for their interface, and share a router', async (test) => {
  const stack = await newStack({ test });
  const route = (block) => ({ destination: `10.${block}.0.0/16`, nexthop: '10.1.0.9' });
  const forward = {
    floating_ip: ref('ip'),
    internal_port: ref('port'),
    internal_ip_address: '10.1.0.9',
    protocol: 'tcp',
  };
  const template = (blocks, external_port) =>
    hot({
      one: os('Neutron::ExtraRoute', { router_id: ref('router'), ...route(7) }),
      some: os('Neutron::ExtraRouteSet', { router: ref('router'), routes: blocks.map(route) }),
      forward: os('Neutron::FloatingIPPortForward', { ...forward, external_port }),
      ip: os('Neutron::FloatingIP', { floating_network: 'public' }),
      port: port({ fixed_ips: [{ ip_address: '10.1.0.9' }] }),
      ...routed(),
    });
  const routes = async () => (await stack.shown('router')).routes.map(({ destination }) => destination).sort();
  await stack.up(template([5, 6], 80));
  expect((await stack.up(template([6, 8], 443))).replaced).toEqual([]);
  expect(await routes()).toEqual(['10.6.0.0/16', '10.7.0.0/16', '10.8.0.0/16']);
  expect((await stack.shown('ip')).port_forwardings).toMatchObject([{ external_port: 443, internal_port: 443 }]);

  await stack.service('network').put(`/routers/${stack.id('router')}`, { router: { routes: [route(6)] } });
  expect(await stack.drift()).toEqual(['create one', 'update some routes']);
  await stack.repair();
  expect(await routes()).toHaveLength(3);
});

test.concurrent('the retired gateway and floating IP types work, and name their successors', async (test) => {
  const stack = await newStack({ test });
  const template = (to) =>
    hot(
      {
        tie: os('Nova::FloatingIPAssociation', { floating_ip: ref('ip'), server_id: ref(to) }),
        ip: os('Nova::FloatingIP', { pool: 'public' }),
        blue: server({ networks: [{ subnet: ref('subnet'), fixed_ip: '10.1.0.10' }] }),
        green: server({ networks: [{ subnet: ref('subnet'), fixed_ip: '10.1.0.11' }] }),
        ...routed(),
        router: os('Neutron::Router'),
        gateway: os('Neutron::RouterGateway', { router_id: ref('router'), network_id: 'public' }),
      },
      { ip: attr('ip', 'ip') },
    );
  const { diagnostics } = await stack.target.plan(stack.name, template('blue'));
  expect(JSON.stringify(diagnostics)).toContain('Use OS::Neutron::FloatingIPAssociation.');
  await stack.up(template('blue'));
  const { outputs } = await stack.up(template('green'));
  expect(await stack.shown('ip')).toMatchObject({ floating_ip_address: outputs.ip, fixed_ip_address: '10.1.0.11' });
});
