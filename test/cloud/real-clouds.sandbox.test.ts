// Ways in which real clouds differ from a plain one. Each test makes the sandbox answer as such a cloud does.
import { expect, test } from 'vitest';
import { network as netType } from '../../src/resources/neutron/network.js';
import { TestCloud } from '../../src/testing/cloud.js';
import { attr, hot, network, newSandboxStack, os, port, ref, server } from './support.js';

const as = ({ target }, user) => new TestCloud(target.runtime, `sandbox-${user}`);
const neutronFault = (status, type) => ({ status, body: { NeutronError: { type, message: type, detail: '' } } });

test("a security group keeps the operator's default rules, and gains no open egress", async () => {
  const stack = await newSandboxStack();
  const neutron = stack.service('network');
  const defaults = [
    { direction: 'egress', protocol: 'tcp', remote_ip_prefix: '10.0.0.0/8' },
    { direction: 'ingress', protocol: 'icmp' },
  ];
  stack.target.cloud.intercept(async ({ method, path }, proceed) => {
    const reply = await proceed();
    if (method !== 'POST' || !path.endsWith('/security-groups')) return reply;
    const { id, security_group_rules } = reply.body.security_group;
    for (const rule of security_group_rules) await neutron.delete(`/security-group-rules/${rule.id}`);
    await neutron.post('/security-group-rules', {
      security_group_rules: defaults.map((rule) => ({ ...rule, security_group_id: id })),
    });
    return reply;
  });
  const held = async (path) =>
    (await stack.shown(path)).security_group_rules.map(({ direction, protocol }) => `${direction} ${protocol}`).sort();
  const groups = (...rules) =>
    hot({ bare: os('Neutron::SecurityGroup'), group: os('Neutron::SecurityGroup', { rules }) });

  await stack.up(groups({ protocol: 'udp' }));
  expect(await held('bare')).toEqual(['egress tcp', 'ingress icmp']);
  expect(await held('group')).toEqual(['egress tcp', 'ingress icmp', 'ingress udp']);
  await stack.up(groups({ direction: 'egress', protocol: 'udp' }));
  expect(await held('group')).toEqual(['egress udp', 'ingress icmp']);
  await stack.up(groups());
  expect(await held('group')).toEqual(['egress tcp', 'ingress icmp']);
});

test('a server outlives the renaming and deactivation of its image', async () => {
  const stack = await newSandboxStack();
  await stack.up(hot({ db: server() }));
  const { id } = (await stack.shown('db')).image;
  const glance = (await as(stack, 'admin').session()).service('image');
  const headers = { 'content-type': 'application/openstack-images-v2.1-json-patch' };
  await glance.patch(`/images/${id}`, [{ op: 'replace', path: '/name', value: 'cirros (old)' }], { headers });
  await glance.post(`/images/${id}/actions/deactivate`);
  expect((await stack.up(hot({ db: server({ metadata: { role: 'db' } }) }))).replaced).toEqual([]);
});

test('a compute limit that shows as 0 is left to Nova', async () => {
  const stack = await newSandboxStack();
  stack.target.cloud.intercept(async ({ path }, proceed) => {
    const reply = await proceed();
    if (path.endsWith('/v2.1/limits'))
      Object.assign(reply.body.limits.absolute, { maxTotalInstances: 0, maxTotalCores: 0, maxServerMeta: 0 });
    return reply;
  });
  await stack.up(hot({ db: server({ metadata: { role: 'db' } }) }));
});

test('a subnet that may not be read is null among the addresses', async () => {
  const stack = await newSandboxStack();
  stack.target.cloud.intercept(({ path }) =>
    /\/subnets\/./.test(path) ? neutronFault(404, 'SubnetNotFound') : undefined,
  );
  const db = server({ networks: [{ network: 'private' }] });
  const { outputs } = await stack.up(hot({ db }, { first: attr('db', 'addresses', 'private', 0) }));
  expect(outputs.first).toMatchObject({ addr: expect.stringMatching(/^192\.0\.2\./), subnets: null });
});

test("a change of a floating IP's DNS name replaces it", async () => {
  const stack = await newSandboxStack();
  const named = (dns_name) =>
    hot({ ip: os('Neutron::FloatingIP', { floating_network: 'public', dns_name, dns_domain: 'example.org.' }) });
  await stack.up(named('a'));
  expect((await stack.up(named('b'))).replaced).toEqual(['ip']);
});

test('a signal handle works where old versions are refused', async () => {
  const stack = await newSandboxStack();
  let refused = false;
  stack.target.cloud.intercept(({ method, path }) => {
    if (refused || method !== 'PUT' || !path.startsWith('/object-store/')) return undefined;
    refused = true;
    return { status: 412, body: 'Precondition Failed' };
  });
  await stack.up(hot({ handle: os('Heat::SwiftSignalHandle') }));
  expect(refused).toBe(true);
});

test('a purge leaves the slashes in the names of objects as they are', async () => {
  const stack = await newSandboxStack();
  await stack.up(hot({ files: os('Swift::Container', { name: 'files', PurgeOnDelete: true }) }));
  await stack.service('object-store').request('PUT', '/files/a/b%20c', { body: 'text' });
  await stack.up(hot({}));
  const deleted = stack.target.cloud.calls.filter(({ method }) => method === 'DELETE');
  expect(deleted.map(({ path }) => path.replace(/.*AUTH_\w+/, ''))).toEqual(['/files/a/b%20c', '/files']);
});

test("the search for an add-on's item sends no filter", async () => {
  const stack = await newSandboxStack();
  let isLost = false;
  stack.target.cloud.intercept(async ({ method, path, query }, proceed) => {
    if (!path.endsWith('/tap_services')) return undefined;
    const filters = [...new URLSearchParams(query).keys()].filter((name) => name !== 'limit');
    if (filters.length > 0) return neutronFault(400, 'HTTPBadRequest');
    if (method !== 'POST' || isLost) return undefined;
    isLost = true;
    await proceed();
    return { status: 503, body: '' };
  });
  await stack.up(hot({ ...network(), port: port(), tap: os('Neutron::TaaS::TapService', { port: ref('port') }) }));
  expect(await stack.service('network').list('/taas/tap_services', 'tap_services')).toHaveLength(1);
});

test("a member who cannot see another project's network does not take it for gone", async () => {
  const stack = await newSandboxStack({ user: 'admin' });
  const { id: tenant_id } = stack.target.cloud.list('projects').find(({ name }) => name === 'other');
  await stack.up(hot({ net: os('Neutron::Net', { tenant_id }) }));
  const cloud = await as(stack, 'colleague').session();
  const context = { cloud, name: 'net', physicalId: stack.id('net'), properties: { tenant_id } };
  for (const handler of [netType.read, netType.observe, netType.delete])
    await expect(handler(context)).rejects.toThrow('cannot tell whether it still exists');
});
