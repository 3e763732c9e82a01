import { expect, test, vi } from 'vitest';
import { realCloud } from '../support/target.js';
import { inspector } from './services.js';
import { attr, hot, network, newStack, os, ref, unique } from './support.js';

const balanced = (family, isFirst) => ({
  ...network(),
  lb: os(`${family}::LoadBalancer`, {
    vip_subnet: ref('subnet'),
    ...(!isFirst && { name: 'front', description: 'mine' }),
  }),
  listener: os(`${family}::Listener`, {
    loadbalancer: ref('lb'),
    protocol: 'HTTP',
    protocol_port: 80,
    connection_limit: isFirst ? 10 : 20,
  }),
  pool: os(`${family}::Pool`, {
    listener: ref('listener'),
    protocol: 'HTTP',
    ...(isFirst
      ? { lb_algorithm: 'ROUND_ROBIN', name: 'web', session_persistence: { type: 'APP_COOKIE', cookie_name: 'id' } }
      : { lb_algorithm: 'SOURCE_IP' }),
  }),
  member: os(`${family}::PoolMember`, {
    pool: ref('pool'),
    address: '10.1.0.9',
    protocol_port: 8080,
    subnet: ref('subnet'),
    weight: isFirst ? 1 : 5,
  }),
  monitor: os(`${family}::HealthMonitor`, {
    pool: ref('pool'),
    type: 'HTTP',
    timeout: 2,
    max_retries: 3,
    ...(isFirst ? { delay: 5, url_path: '/health' } : { delay: 9 }),
  }),
  policy: os(`${family}::L7Policy`, {
    listener: ref('listener'),
    position: 7,
    ...(isFirst ? { action: 'REDIRECT_TO_URL', redirect_url: 'https://example.org/' } : { action: 'REJECT' }),
  }),
  rule: os(`${family}::L7Rule`, {
    l7policy: ref('policy'),
    compare_type: 'STARTS_WITH',
    ...(isFirst ? { type: 'HEADER', key: 'X-Old', value: 'yes' } : { type: 'PATH', value: '/admin' }),
  }),
});

test.concurrent.for(['Octavia', 'Neutron::LBaaS'])(
  'OS::%s: a load balancer and its parts are made, changed in place and deleted',
  { timeout: 170_000 },
  async (family, context) => {
    const stack = await newStack({ test: context });
    const { shown, api, pathOf, expectAllDeleted } = inspector(stack, 'load-balancer', {
      lb: '/lbaas/loadbalancers',
      listener: '/lbaas/listeners',
      pool: '/lbaas/pools',
      member: () => `/lbaas/pools/${stack.id('pool')}/members`,
      monitor: '/lbaas/healthmonitors',
      policy: '/lbaas/l7policies',
      rule: () => `/lbaas/l7policies/${stack.id('policy')}/rules`,
    });
    const { outputs } = await stack.up(
      hot(balanced(family, true), { address: attr('lb', 'vip_address'), members: attr('pool', 'members') }),
    );
    expect(outputs).toEqual({ address: (await shown('lb')).vip_address, members: [{ id: stack.id('member') }] });
    expect(await shown('pool')).toMatchObject({
      name: 'web',
      description: '',
      session_persistence: { cookie_name: 'id' },
    });

    expect((await stack.up(hot(balanced(family, false)))).replaced).toEqual([]);
    expect(await shown('lb')).toMatchObject({ name: 'front', description: 'mine', provisioning_status: 'ACTIVE' });
    expect(await shown('listener')).toMatchObject({ connection_limit: 20, default_pool_id: stack.id('pool') });
    expect(await shown('pool')).toMatchObject({ lb_algorithm: 'SOURCE_IP', session_persistence: null });
    expect(await shown('member')).toMatchObject({ weight: 5, address: '10.1.0.9' });
    expect(await shown('monitor')).toMatchObject({ delay: 9, url_path: '/' });
    expect(await shown('policy')).toMatchObject({ action: 'REJECT', redirect_url: null });
    expect(await shown('rule')).toMatchObject({ type: 'PATH', key: null, value: '/admin' });

    await api.put(pathOf('member'), { member: { weight: 50 } });
    await vi.waitFor(async () => expect(await stack.drift()).toEqual(['update member weight']), {
      timeout: 30_000,
      interval: 500,
    });
    await stack.repair();
    await expectAllDeleted();
  },
);

test.concurrent("an administrator's flavors, zones and quotas are made, changed and deleted", async (context) => {
  const stack = await newStack({ admin: true, test: context });
  const name = unique();
  const template = (isFirst) =>
    hot({
      profile: os('Octavia::FlavorProfile', {
        name: `${name}-${isFirst}`,
        provider_name: 'amphora',
        flavor_data: '{"loadbalancer_topology": "SINGLE"}',
      }),
      flavor: os('Octavia::Flavor', { name, flavor_profile: ref('profile'), enabled: isFirst }),
      zoneProfile: os('Octavia::AvailabilityZoneProfile', {
        ...(!isFirst && { name }),
        provider_name: 'amphora',
        availability_zone_data: '{}',
      }),
      zone: os('Octavia::AvailabilityZone', { availability_zone_profile: ref('zoneProfile'), enabled: isFirst }),
      project: os('Keystone::Project'),
      quota: os('Octavia::Quota', {
        project: ref('project'),
        ...(isFirst ? { pool: 3, listener: 4 } : { pool: 5, loadbalancer: 1 }),
      }),
    });
  const { shown, api, expectAllDeleted } = inspector(stack, 'load-balancer', {
    profile: '/lbaas/flavorprofiles',
    flavor: '/lbaas/flavors',
    zoneProfile: '/lbaas/availabilityzoneprofiles',
    zone: '/lbaas/availabilityzones',
  });
  await stack.up(template(true));
  expect((await stack.up(template(false))).replaced).toEqual([]);
  expect(await shown('profile')).toMatchObject({ name: `${name}-false` });
  expect(await shown('flavor')).toMatchObject({ name, description: '', enabled: false });
  expect(await shown('zoneProfile')).toMatchObject({ name });
  expect(await shown('zone')).toMatchObject({ enabled: false });
  const quotaPath = `/lbaas/quotas/${stack.id('project')}`;
  const { quota } = await api.get(quotaPath);
  expect(quota).toMatchObject({ pool: 5, load_balancer: 1 });
  expect(quota.listener).not.toBe(4);
  await expectAllDeleted();
  expect((await api.get(quotaPath)).quota.pool).toBe(-1);
});

test.skipIf(realCloud)('settings that cannot work together are refused before anything is made', async () => {
  const stack = await newStack();
  const parts = balanced('Octavia', true);
  const changed = (name, properties) => ({ ...parts[name], properties: { ...parts[name].properties, ...properties } });
  const errors = await stack.errors(
    hot({
      ...parts,
      lb: changed('lb', { flavor: 'huge' }),
      listener: changed('listener', { protocol: 'TERMINATED_HTTPS' }),
      pool: changed('pool', { session_persistence: { type: 'APP_COOKIE' } }),
      policy: changed('policy', { action: 'REJECT' }),
      rule: changed('rule', { key: undefined }),
    }),
  );
  for (const cause of ['huge', 'default_tls_container_ref', 'cookie_name', 'redirect_url', '"key"'])
    expect(errors.join()).toContain(cause);
});
