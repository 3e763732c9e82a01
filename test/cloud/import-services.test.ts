// What `import` and look-ups derive from the types' declarations.
import { expect, onTestFinished, test } from 'vitest';
import { useCloud } from '../../src/testing/index.js';
import { driftOf, handoversOf, idsOf } from '../adoption/support.js';
import { realCloud, startTarget } from '../support/target.js';
import { attr, hot, os, ref, routed, unique } from './support.js';

const balancing = (name) => ({
  ...routed(),
  main: os('Octavia::LoadBalancer', { name, vip_subnet: ref('subnet'), tags: ['shop'] }),
  ip: os('Neutron::FloatingIP', { floating_network: 'public', port_id: attr('main', 'vip_port_id') }),
  http: os('Octavia::Listener', {
    loadbalancer: ref('main'),
    protocol: 'HTTP',
    protocol_port: 80,
    timeout_client_data: 9000,
  }),
  web: os('Octavia::Pool', {
    listener: ref('http'),
    protocol: 'HTTP',
    lb_algorithm: 'ROUND_ROBIN',
    session_persistence: { type: 'SOURCE_IP' },
  }),
  api: os('Octavia::Pool', { loadbalancer: ref('main'), protocol: 'HTTP', lb_algorithm: 'SOURCE_IP' }),
  spare: os('Octavia::PoolMember', {
    pool: ref('web'),
    name: 'spare',
    address: '10.1.0.7',
    protocol_port: 80,
    backup: true,
  }),
  check: os('Octavia::HealthMonitor', {
    pool: ref('web'),
    type: 'HTTP',
    delay: 5,
    timeout: 3,
    max_retries: 2,
    max_retries_down: 5,
  }),
  toApi: os('Octavia::L7Policy', { listener: ref('http'), action: 'REDIRECT_TO_POOL', redirect_pool: ref('api') }),
  path: os('Octavia::L7Rule', { l7policy: ref('toApi'), type: 'PATH', compare_type: 'STARTS_WITH', value: '/api' }),
});

const naming = (name) => ({
  main: os('Designate::Zone', { name: `${name}.test.`, email: 'dns@example.org' }),
  www: os('Designate::RecordSet', {
    zone: ref('main'),
    name: `www.${name}.test.`,
    type: 'A',
    records: ['192.0.2.7'],
    ttl: 60,
  }),
});

const storing = (name) => ({
  main: os('Swift::Container', {
    name,
    'X-Container-Read': '.r:*',
    'X-Container-Meta': { tier: 'gold', 'Temp-URL-Key': 'planted' },
  }),
});

const keeping = (name) => ({
  secret: os('Barbican::Secret', { name, payload: 'planted' }),
  main: os('Barbican::GenericContainer', { name, secrets: [{ name: 'password', ref: ref('secret') }] }),
});

const sharing = (name) => ({
  main: os('Manila::Share', {
    name,
    share_protocol: 'NFS',
    size: 1,
    metadata: { a: 'b' },
    access_rules: [{ access_type: 'ip', access_to: '10.1.0.0/24' }],
  }),
});

test.for([
  ['load_balancer', balancing, /timeout_client_data: 9000[^$]*backup: true[^$]*max_retries_down: 5/],
  ['dns_zone', naming, /ttl: 60/],
  ['container', storing, /tier: gold/],
  ['secret_container', keeping, /ignore:\s+- payload/],
  ['share', sharing, /access_to: "10.1.0.0\/24"/],
])('a %s is looked up, and imported with all its parts', { timeout: 600_000 }, async ([kind, resourcesFor, said]) => {
  const [target, name] = [await startTarget(), unique()];
  onTestFinished(async () => {
    await using _closing = target;
    for (const stack of await target.stacks.list())
      expect((await target.down(stack.name)).status).toBe('DELETE_COMPLETE');
  }, 300_000);
  const made = await target.up('made', hot(resourcesFor(name)));
  expect(made.status, made.reason).toBe('CREATE_COMPLETE');
  const ids = idsOf(made);
  const filters = { name: kind === 'dns_zone' ? `${name}.test.` : name };
  const finding = hot({ it: { type: 'Convect::Lookup', properties: { kind, filters } } }, { id: ref('it') });
  expect((await target.up('finding', finding)).outputs).toEqual({ id: ids.main });
  expect(await target.changes('finding', finding)).toEqual([]);

  const stacks = handoversOf(target);
  await stacks.abandon('made');
  const { template, document } = await stacks.findUnmanaged({ ids: [ids.main] });
  await stacks.adopt('imported', document);
  expect(Object.values(idsOf(await target.show('imported'))).sort()).toEqual(Object.values(ids).sort());
  expect([await target.changes('imported', template), await driftOf(target, 'imported')]).toEqual([[], []]);
  expect(template).toMatch(said);
  expect(template).not.toContain('planted');
  if (kind === 'secret_container') {
    const filled = JSON.parse(document).template;
    Object.values(filled.resources).find(({ lifecycle }) => lifecycle).properties.payload = 'planted';
    expect(await target.changes('imported', filled)).toEqual([]);
  }

  // A zone's name is unique in the whole cloud.
  await using other = await (realCloud
    ? useCloud(`${realCloud}-other`)
    : useCloud('sandbox-other', { env: target.env }));
  const copy = await other.up('copy', template.replaceAll(name, unique()));
  const drift = await driftOf(other, 'copy');
  expect([copy.status, drift, (await other.down('copy')).status], copy.reason).toEqual([
    'CREATE_COMPLETE',
    [],
    'DELETE_COMPLETE',
  ]);
});
