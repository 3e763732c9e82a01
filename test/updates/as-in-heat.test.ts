// What Heat runs, Convect runs; and a delete that is blocked says by what.
import { expect, test } from 'vitest';
import { sharedSandbox } from '../guards/support.js';
import { attr, group, hot, os, ref, value } from '../support/templates.js';

const { sandbox, newName } = await sharedSandbox();

test('an output that reads an attribute which a group lacks is a warning, and fails alone', async () => {
  const name = newName();
  const pool = os('Heat::AutoScalingGroup', { min_size: 1, max_size: 1, resource: value(1) });
  const template = hot(
    { pool, members: group(1, value(1)) },
    { bad: attr('pool', 'nothing'), good: attr('members', 'value') },
  );
  expect((await sandbox.plan(name, template)).diagnostics).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('nothing') },
  ]);
  expect((await sandbox.up(name, template)).outputs).toEqual({ bad: expect.any(Error), good: [1] });
});

test('a multipart config flattens one that is nested in it', async () => {
  const script = (config) => os('Heat::SoftwareConfig', { config: `#!/bin/sh\n${config}\n` });
  const multipart = (...names) => os('Heat::MultipartMime', { parts: names.map((name) => ({ config: ref(name) })) });
  const resources = {
    a: script('echo a'),
    b: script('echo b'),
    c: script('echo c'),
    inner: multipart('a', 'b'),
    outer: multipart('inner', 'c'),
  };
  const { text } = (await sandbox.up(newName(), hot(resources, { text: attr('outer', 'config') }))).outputs;
  expect(text.match(/Content-Type: [\w/-]+/g)).toEqual(
    ['multipart/mixed', ...Array(3).fill('text/plain')].map((type) => `Content-Type: ${type}`),
  );
});

test("a delete that someone else's port blocks names that port", async () => {
  const name = newName();
  const stack = await sandbox.up(
    name,
    hot({ net: os('Neutron::Net'), subnet: os('Neutron::Subnet', { network: ref('net'), cidr: '10.7.0.0/24' }) }),
  );
  const network = (await sandbox.session()).service('network');
  const { port } = await network.post('/ports', { port: { network_id: stack.resource('net').physicalId } });
  expect(await sandbox.down(name)).toMatchObject({ status: 'DELETE_FAILED', reason: expect.stringContaining(port.id) });
});
