import { expect, test } from 'vitest';
import { attr, hot, network, newStack, os, port, ref, routed, unique } from './support.js';

const addresses = ({ fixed_ips }) => fixed_ips.map(({ ip_address }) => ip_address).sort();
const rulesOf = (group) =>
  group.security_group_rules
    .map((rule) => [rule.direction, rule.protocol, rule.port_range_min].filter(Boolean).join(' '))
    .sort();

test.concurrent('a network and its subnet change in place, and dropped properties are cleared', async (test) => {
  const stack = await newStack({ test });
  const first = network({
    name: 'block',
    gateway_ip: null,
    host_routes: [{ destination: '10.8.0.0/16', nexthop: '10.1.0.9' }],
  });
  await stack.up(
    hot({
      ...first,
      net: os('Neutron::Net', { name: 'lan', tags: ['a'], value_specs: { mtu: 1400, description: 'mine' } }),
    }),
  );
  expect(await stack.shown('net')).toMatchObject({ name: 'lan', tags: ['a'], mtu: 1400, description: 'mine' });
  expect(await stack.shown('subnet')).toMatchObject({ name: 'block', gateway_ip: null });

  const second = network({ gateway_ip: '10.1.0.1', allocation_pools: [{ start: '10.1.0.20', end: '10.1.0.30' }] });
  const net = os('Neutron::Net', { admin_state_up: false, value_specs: { mtu: 1300 } });
  const result = await stack.up(
    hot({ ...second, net }, { gateway: attr('subnet', 'gateway_ip'), mtu: attr('net', 'mtu') }),
  );
  expect(result).toEqual({ replaced: [], outputs: { gateway: '10.1.0.1', mtu: 1300 } });
  expect(await stack.shown('net')).toMatchObject({
    name: expect.stringMatching(`^${stack.name}-net-`),
    tags: [],
    admin_state_up: false,
  });
  expect((await stack.shown('subnet')).host_routes).toEqual([]);
});

test.concurrent('a port keeps its address when it gains a subnet', async (test) => {
  const stack = await newStack({ test });
  const template = (...subnets) =>
    hot({
      ...network(),
      more: os('Neutron::Subnet', { network: ref('net'), cidr: '10.2.0.0/24' }),
      port: port({ fixed_ips: subnets.map((name) => ({ subnet: ref(name) })) }),
    });
  await stack.up(template('subnet'));
  const [address] = addresses(await stack.shown('port'));
  expect((await stack.up(template('more', 'subnet'))).replaced).toEqual([]);
  expect(addresses(await stack.shown('port'))).toEqual([address, expect.stringMatching(/^10\.2\./)]);
});

test.concurrent('a replaced port hands over its address, and takes it back in a rollback', async (test) => {
  const stack = await newStack({ test });
  const template = (mac_address, more) =>
    hot({ ...network(), port: port({ mac_address, fixed_ips: [{ ip_address: '10.1.0.5' }] }), ...more });
  await stack.up(template('fa:16:3e:00:00:01'));
  expect((await stack.up(template('fa:16:3e:00:00:02'))).replaced).toEqual(['port']);
  const id = stack.id('port');

  const broken = { fault: os('Heat::TestResource', { fail: true }, { depends_on: 'port' }) };
  expect((await stack.attempt(template('fa:16:3e:00:00:03', broken), { rollback: true })).status).toBe(
    'ROLLBACK_COMPLETE',
  );
  expect(await stack.shown('port')).toMatchObject({ id, fixed_ips: [{ ip_address: '10.1.0.5' }] });
});

test.concurrent('a port with no security_groups goes back to the default group', async (test) => {
  const stack = await newStack({ test });
  const name = unique();
  const template = (security_groups) =>
    hot({
      ...network(),
      group: os('Neutron::SecurityGroup', { name }),
      port: { ...port({ security_groups }), depends_on: 'group' },
    });
  await stack.up(template(undefined));
  const initial = (await stack.shown('port')).security_groups;
  await stack.up(template([name]));
  expect((await stack.shown('port')).security_groups).toEqual([stack.id('group')]);
  await stack.up(template([]));
  expect((await stack.shown('port')).security_groups).toEqual([]);
  await stack.up(template(undefined));
  expect((await stack.shown('port')).security_groups).toEqual(initial);
});

test.concurrent("an update keeps the keys that the cloud put in a port's profile", async (test) => {
  const stack = await newStack({ test, admin: true });
  const template = (profile) => hot({ ...network(), port: port({ value_specs: { 'binding:profile': profile } }) });
  await stack.up(template({ a: '1', b: '1' }));
  await stack
    .service('network')
    .put(`/ports/${stack.id('port')}`, { port: { 'binding:profile': { a: '1', b: '1', pci_slot: 'x' } } });
  await stack.up(template({ a: '2' }));
  expect((await stack.shown('port'))['binding:profile']).toEqual({ a: '2', pci_slot: 'x' });
});

test.concurrent('a router that changes keeps the routes that others gave it, and can lose its gateway', async (test) => {
  const stack = await newStack({ test });
  const setRoutes = (routes) => stack.service('network').put(`/routers/${stack.id('router')}`, { router: { routes } });
  const routes = [{ destination: '10.8.0.0/16', nexthop: '10.1.0.9' }];
  await stack.up(hot(routed()));
  await setRoutes(routes);
  expect((await stack.up(hot({ ...routed(), router: os('Neutron::Router', { name: 'edge' }) }))).replaced).toEqual([]);
  const router = await stack.shown('router');
  await setRoutes([]);
  expect(router).toMatchObject({ name: 'edge', external_gateway_info: null, routes });
});

test.concurrent('a subnet moves to another router', async (test) => {
  const stack = await newStack({ test });
  const template = (to) =>
    hot({
      ...network(),
      a: os('Neutron::Router'),
      b: os('Neutron::Router'),
      link: os('Neutron::RouterInterface', { router: ref(to), subnet: ref('subnet') }),
    });
  await stack.up(template('a'));
  await stack.up(template('b'));
  expect(stack.id('link')).toBe(`${stack.id('b')}:subnet_id=${stack.id('subnet')}`);
  expect(await stack.service('network').list('/ports', 'ports', { query: { device_id: stack.id('b') } })).toHaveLength(
    1,
  );
});

test.concurrent('a floating IP waits for its route, moves, and survives the renaming of its association', async (test) => {
  const stack = await newStack({ test });
  const ip = (port_id) => os('Neutron::FloatingIP', { floating_network: 'public', port_id });
  const tie = os('Neutron::FloatingIPAssociation', { floatingip_id: ref('ip'), port_id: ref('blue') });
  const holder = async (resources) => {
    expect((await stack.up(hot({ ...resources, blue: port(), green: port(), ...routed() }))).replaced).toEqual([]);
    return (await stack.shown('ip')).port_id;
  };
  expect(await holder({ ip: ip(ref('blue')) })).toBe(stack.id('blue'));
  expect(await holder({ ip: ip(ref('green')) })).toBe(stack.id('green'));
  expect(await holder({ ip: ip(), tie })).toBe(stack.id('blue'));
  expect(await holder({ ip: ip(), renamed: tie })).toBe(stack.id('blue'));
  expect(await holder({ ip: ip() })).toBeNull();
});

test.concurrent("a security group changes its own rules and leaves another resource's", async (test) => {
  const stack = await newStack({ test });
  const name = unique();
  const tcp = (number) => ({ protocol: 'tcp', port_range_min: number, port_range_max: number });
  const template = (rules, description) =>
    hot({
      group: os('Neutron::SecurityGroup', { name, rules }),
      rule: os('Neutron::SecurityGroupRule', { security_group: ref('group'), ...tcp(80), description }),
    });
  await stack.up(template([tcp(22), tcp(443)]));
  const before = await stack.shown('group');
  expect([before.description, rulesOf(before)]).toEqual([
    '',
    ['egress', 'egress', 'ingress tcp 22', 'ingress tcp 443', 'ingress tcp 80'],
  ]);

  expect((await stack.up(template([tcp(443), { direction: 'egress', protocol: 'udp' }], 'web'))).replaced).toEqual([
    'rule',
  ]);
  const after = await stack.shown('group');
  expect(rulesOf(after)).toEqual(['egress udp', 'ingress tcp 443', 'ingress tcp 80']);
  const idOf = (group) => group.security_group_rules.find((rule) => rule.port_range_min === 443).id;
  expect(idOf(after)).toBe(idOf(before));

  await stack.up(template([], 'web'));
  expect(rulesOf(await stack.shown('group'))).toEqual(['egress', 'egress', 'ingress tcp 80']);
});

test.concurrent('what was deleted by hand does not stop a delete', async (test) => {
  const stack = await newStack({ test });
  await stack.up(hot({ ...network(), port: port() }));
  await stack.service('network').delete(`/ports/${stack.id('port')}`);
  await stack.service('network').delete(`/networks/${stack.id('net')}`);
  expect(await stack.shown('subnet')).toBeUndefined();
});

test.concurrent('wrong names and conflicting properties are reported together', async (test) => {
  const stack = await newStack({ test });
  const twin = os('Neutron::Net', { name: unique() });
  await stack.up(hot({ a: twin, b: twin }));
  const errors = await stack.errors(
    hot({
      misspelt: port({ network: 'privat' }),
      ambiguous: port({ network: twin.properties.name }),
      subnet: os('Neutron::Subnet', { network: 'private' }),
      group: os('Neutron::SecurityGroup', { rules: [{ protocol: 'tpc' }] }),
    }),
  );
  expect(errors).toEqual([
    expect.stringContaining('Did you mean "private"?'),
    expect.stringMatching(`more than one network.*${stack.id('a')}`),
    expect.stringContaining('"subnetpool" and "cidr"'),
    expect.stringContaining('"tpc"'),
  ]);
});
