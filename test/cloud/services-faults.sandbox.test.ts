import { expect, test } from 'vitest';
import { throughOutages } from './outages.js';
import { hot, network, newSandboxStack, os, ref } from './support.js';

const COLLECTIONS = [
  ...['loadbalancers', 'listeners', 'pools', 'pool_members', 'healthmonitors', 'l7policies', 'l7rules', 'ports'],
  ...['flavorprofiles', 'loadbalancer_flavors', 'availability_zone_profiles', 'loadbalancer_zones'],
  ...['domains', 'projects', 'users', 'groups', 'roles', 'assignments', 'regions', 'services', 'endpoints'],
  ...['swift_containers', 'secrets', 'containers', 'orders', 'alarms', 'images', 'zones', 'recordsets'],
  ...['shares', 'share_types', 'share_networks', 'security_services', 'database_instances', 'database_clusters'],
];
const census = ({ target }) => Object.fromEntries(COLLECTIONS.map((name) => [name, target.cloud.list(name).length]));

const balancer = (protocol_port = 80) => ({
  ...network(),
  lb: os('Octavia::LoadBalancer', { name: 'front', vip_subnet: ref('subnet') }),
  listener: os('Octavia::Listener', { loadbalancer: ref('lb'), protocol: 'HTTP', protocol_port }),
  pool: os('Octavia::Pool', { listener: ref('listener'), protocol: 'HTTP', lb_algorithm: 'ROUND_ROBIN' }),
});
const member = (address, more = {}) =>
  os('Octavia::PoolMember', { pool: ref('pool'), address, protocol_port: 80, ...more });
const roles = [{ role: ref('role'), project: ref('project') }];
const mysql = { datastore_type: 'mysql', datastore_version: '8.0' };

const everything = (version) =>
  hot({
    ...balancer(),
    member: member('10.1.0.9', { monitor_port: version }),
    monitor: os('Octavia::HealthMonitor', {
      pool: ref('pool'),
      type: version === 1 ? 'TCP' : 'PING',
      delay: 2,
      timeout: 1,
      max_retries: 1,
    }),
    policy: os('Octavia::L7Policy', { listener: ref('listener'), action: 'REJECT' }),
    rule: os('Octavia::L7Rule', {
      l7policy: ref('policy'),
      type: 'PATH',
      compare_type: 'CONTAINS',
      value: `v${version}`,
    }),
    profile: os('Octavia::FlavorProfile', { name: 'big', provider_name: 'amphora', flavor_data: '{}' }),
    flavor: os('Octavia::Flavor', { name: 'big', flavor_profile: ref('profile') }),
    zoneProfile: os('Octavia::AvailabilityZoneProfile', { provider_name: 'amphora', availability_zone_data: '{}' }),
    lbZone: os('Octavia::AvailabilityZone', { name: `az${version}`, availability_zone_profile: ref('zoneProfile') }),
    domain: os('Keystone::Domain', { name: 'corp' }),
    project: os('Keystone::Project', { name: 'work', domain: ref('domain') }),
    role: os('Keystone::Role', { name: 'chief' }),
    group: os('Keystone::Group', { name: 'staff' }),
    user: os('Keystone::User', { name: 'ann', groups: [ref('group')], roles: version === 1 ? roles : [] }),
    [`grant${version}`]: os('Keystone::GroupRoleAssignment', { group: ref('group'), roles }),
    region: os('Keystone::Region'),
    service: os('Keystone::Service', { name: 'mail', type: 'mail' }),
    endpoint: os('Keystone::Endpoint', {
      name: 'mail',
      service: ref('service'),
      interface: 'admin',
      url: 'http://mail.invalid',
    }),
    box: os('Swift::Container', { name: 'box', 'X-Container-Meta': { version } }),
    secret: os('Barbican::Secret', { payload: `v${version}` }),
    held: os('Barbican::GenericContainer', { secrets: [{ name: 'one', ref: ref('secret') }] }),
    order: os('Barbican::Order', { name: 'pair', type: 'asymmetric', algorithm: 'rsa', bit_length: 1024 }),
    alarm: os('Aodh::EventAlarm', { event_type: `v${version}` }),
    image: os('Glance::WebImage', {
      name: 'disk',
      disk_format: 'raw',
      container_format: 'bare',
      location: 'http://images.invalid/a',
    }),
    zone: os('Designate::Zone', { name: 'example.org.', email: 'a@example.org' }),
    www: os('Designate::RecordSet', {
      zone: ref('zone'),
      name: 'www.example.org.',
      type: 'A',
      records: [`192.0.2.${version}`],
    }),
    ldap: os('Manila::SecurityService', { name: 'ldap', type: 'ldap' }),
    shareNet: os('Manila::ShareNetwork', { name: 'lan', security_services: [ref('ldap')] }),
    shareType: os('Manila::ShareType', { name: 'fast', driver_handles_share_servers: false }),
    share: os('Manila::Share', {
      name: 'files',
      share_protocol: 'NFS',
      size: 1,
      access_rules: [{ access_type: 'user', access_to: `u${version}` }],
    }),
    db: os('Trove::Instance', { name: 'db', flavor: 'm1.tiny', size: version, databases: [{ name: `v${version}` }] }),
    cluster: os('Trove::Cluster', { ...mysql, instances: [{ flavor: 'm1.tiny', volume_size: 1 }] }),
  });

test('an outage around every change leaves the same things as a smooth run', { timeout: 120_000 }, async () => {
  const [smooth, rough] = [await newSandboxStack({ user: 'admin' }), await newSandboxStack({ user: 'admin' })];
  const before = census(rough);
  for (const version of [1, 2]) {
    expect((await smooth.target.up('web', everything(version))).status).toMatch(/_COMPLETE/);
    await throughOutages(rough, () => rough.target.up('web', everything(version)));
    expect(census(rough)).toEqual(census(smooth));
    expect(census(rough).assignments).toBe(before.assignments + 3 - version);
  }
  await throughOutages(rough, () => rough.target.down('web'));
  expect(census(rough)).toEqual(before);
});

test('parts of a busy load balancer take turns without being refused', async () => {
  const stack = await newSandboxStack({ delays: { loadbalancer: 20 } });
  const members = Array.from({ length: 8 }, (_, index) => [`member${index}`, member(`10.1.0.${index + 20}`)]);
  await stack.up(hot({ ...balancer(), ...Object.fromEntries(members) }));
  expect(stack.target.cloud.list('pool_members')).toHaveLength(8);
  expect(stack.target.cloud.calls.filter(({ status }) => status === 409)).toEqual([]);
});

test("somebody else's change to a load balancer is waited out", async () => {
  const stack = await newSandboxStack();
  let refusals = 2;
  stack.target.cloud.intercept(({ method, path }) => {
    if (method === 'POST' && path.endsWith('/pools') && refusals-- > 0)
      return { status: 409, body: { faultstring: 'Load Balancer x is immutable and cannot be updated.' } };
  });
  await stack.up(hot(balancer()));
  expect(stack.target.cloud.list('pools')).toHaveLength(1);
});

test('a part of a broken load balancer fails at once', async () => {
  const stack = await newSandboxStack();
  stack.target.cloud.failNext('loadbalancer', 'No capacity');
  const { lb, listener } = balancer();
  expect((await stack.attempt(hot({ ...network(), lb }))).reason).toContain('has the status ERROR');
  const parts = hot({
    listener: { ...listener, properties: { ...listener.properties, loadbalancer: stack.id('lb') } },
  });
  expect((await stack.target.up('parts', parts)).reason).toContain('takes no change');
});

test.each([
  ['order', os('Barbican::Order', { type: 'key', algorithm: 'aes', bit_length: 128 })],
  ['share', os('Manila::Share', { share_protocol: 'NFS', size: 1 })],
  ['database', os('Trove::Instance', { flavor: 'm1.tiny', size: 1 })],
  ['database', os('Trove::Cluster', { ...mysql, instances: [{ flavor: 'm1.tiny', volume_size: 1 }] })],
])("a failed %s gives the cloud's reason, and the next up replaces it", async (kind, resource) => {
  const stack = await newSandboxStack();
  stack.target.cloud.failNext(kind, 'The rack is on fire');
  expect((await stack.attempt(hot({ resource }))).reason).toContain('The rack is on fire');
  expect((await stack.up(hot({ resource }))).replaced).toEqual(['resource']);
});

test('a named secret that an interrupted call may have made is named, not taken over', async () => {
  const stack = await newSandboxStack();
  const template = hot({ secret: os('Barbican::Secret', { name: 'key', payload: 'x' }) });
  const stop = stack.target.cloud.intercept(async ({ method, path }, proceed) =>
    method === 'POST' && path.endsWith('/secrets') ? proceed().then(() => 'drop') : undefined,
  );
  await stack.attempt(template);
  stop();
  const [{ secret_ref }] = await stack.service('key-manager').list('/secrets', 'secrets');
  expect((await stack.attempt(template)).reason).toContain(secret_ref);
  await stack.service('key-manager').delete(`/secrets/${secret_ref.split('/').at(-1)}`);
  await stack.up(template);
  expect(stack.target.cloud.list('secrets')).toHaveLength(1);
});

test('an order that may not be deleted keeps its key', async () => {
  const stack = await newSandboxStack();
  await stack.up(hot({ order: os('Barbican::Order', { type: 'key', algorithm: 'aes', bit_length: 128 }) }));
  const stop = stack.target.cloud.intercept(({ method, path }) =>
    method === 'DELETE' && path.includes('/orders/')
      ? { status: 403, body: { description: 'Not allowed' } }
      : undefined,
  );
  expect((await stack.attempt(hot({}))).reason).toContain('Not allowed');
  expect(stack.target.cloud.list('secrets')).toHaveLength(1);
  stop();
});

test("a load balancer's part is complete only once the load balancer takes changes again", async () => {
  const stack = await newSandboxStack();
  const balancer = os('Octavia::LoadBalancer', { vip_subnet: 'private' });
  await stack.up(hot({ balancer }));
  let lockedReads = 0;
  stack.target.cloud.intercept(({ method, path }) => {
    if (method === 'POST' && path.endsWith('/listeners')) lockedReads = 2;
    if (lockedReads === 0 || !path.endsWith(stack.id('balancer'))) return undefined;
    lockedReads--;
    return { status: 200, body: { loadbalancer: { id: stack.id('balancer'), provisioning_status: 'PENDING_UPDATE' } } };
  });
  const listener = os('Octavia::Listener', { loadbalancer: ref('balancer'), protocol: 'HTTP', protocol_port: 80 });
  const { status } = await stack.attempt(hot({ balancer, listener }));
  expect([status, lockedReads]).toEqual(['UPDATE_COMPLETE', 0]);
});
