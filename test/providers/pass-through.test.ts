import { expect, test } from 'vitest';
import { localAccess, Stacks } from '../../src/runtime/index.js';
import { testInput } from '../../src/testing/cloud.js';
import { startSandbox } from '../../src/testing/index.js';
import { attr, hot, os, ref, value } from '../support/templates.js';

const templatesOf = (sandbox) => new Stacks(sandbox.runtime, localAccess(sandbox.runtime, 'sandbox'));

test('the generated provider of every built-in type is valid, and fits its type', async () => {
  await using sandbox = await startSandbox();
  const templates = templatesOf(sandbox);
  const faults = [];
  for (const { name: type } of await templates.listTypes()) {
    await templates
      .publish('generated', testInput(await templates.generate(type)), { type, replace: true })
      .catch((error) => faults.push(`${type}: ${error.message}`));
  }
  expect(faults).toEqual([]);
});

test('through generated providers, a stack makes the same calls and gives the same outputs', async () => {
  const template = hot(
    {
      // No reference leads from the port to the subnet that it needs.
      port: os('Neutron::Port', {
        name: 'p',
        network_id: ref('net'),
        mac_address: 'fa:16:3e:00:00:01',
        fixed_ips: [{ ip_address: '10.1.0.50' }],
        security_groups: [],
        tags: ['a,b'],
      }),
      net: os('Neutron::Net', { name: 'n' }),
      subnet: os('Neutron::Subnet', { name: 's', network: ref('net'), cidr: '10.1.0.0/24', gateway_ip: '' }),
      volume: os('Cinder::Volume', { name: 'v', size: 2, metadata: { tier: 'hot' } }),
      server: os(
        'Nova::Server',
        {
          name: 'web',
          image: 'cirros',
          flavor: 'm1.tiny',
          metadata: { weight: 1.5 },
          networks: [{ port: ref('port') }],
        },
        { metadata: { role: 'web' } },
      ),
      ratio: value(0.5),
    },
    {
      address: attr('port', 'fixed_ips', 0, 'ip_address'),
      mac: attr('port', 'mac_address'),
      groups: attr('port', 'security_groups'),
      tags: attr('port', 'show', 'tags'),
      gateway: attr('subnet', 'gateway_ip'),
      networks: attr('server', 'networks', 'n'),
      name: attr('server', 'name'),
      metadata: attr('server', 'show', 'metadata'),
      size: attr('volume', 'size'),
      tier: attr('volume', 'metadata_values'),
      ratio: attr('ratio', 'value'),
      ids: ['server', 'port', 'volume'].map(ref),
    },
  );

  async function run(isProvided) {
    await using sandbox = await startSandbox();
    const templates = templatesOf(sandbox);
    for (const [index, { type }] of isProvided ? Object.values(template.resources).entries() : []) {
      await templates.publish(`through${index}`, testInput(await templates.generate(type)), { type, default: true });
    }
    const bodies = [];
    sandbox.cloud.intercept(async ({ method, path, body }) => {
      if (method === 'POST' && !path.startsWith('/identity'))
        bodies.push(JSON.stringify(body).replace(/[0-9a-f-]{32,36}/g, 'ID'));
    });
    const stack = await sandbox.up('app', template);
    expect(stack.status, stack.reason).toBe('CREATE_COMPLETE');
    expect(stack.resources).toHaveLength(isProvided ? 12 : 6);
    const { ids, ...outputs } = stack.outputs;
    expect(ids).toEqual([
      sandbox.cloud.list('servers')[0].id,
      sandbox.cloud.list('ports').find(({ name }) => name === 'p').id,
      sandbox.cloud.list('volumes')[0].id,
    ]);
    expect(await sandbox.changes('app', template)).toEqual([]);
    return { outputs, bodies: bodies.sort() };
  }

  const direct = await run(false);
  expect(direct.outputs).toMatchObject({
    address: '10.1.0.50',
    tags: ['a,b'],
    gateway: null,
    networks: ['10.1.0.50'],
    size: '2',
  });
  expect(await run(true)).toEqual(direct);
});
