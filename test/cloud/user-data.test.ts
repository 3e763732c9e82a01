import { expect, test } from 'vitest';
import { hot, newSandboxStack, server } from './support.js';

/** What Nova is sent as user data. */
async function sent(properties, metadata) {
  const stack = await newSandboxStack();
  let encoded = '';
  stack.target.cloud.intercept(({ body }) => {
    encoded = body?.server?.user_data ?? encoded;
  });
  await stack.up(hot({ server: { ...server(properties), metadata } }));
  return Buffer.from(encoded, 'base64').toString();
}

/** From file names to contents. */
function partsOf(message) {
  const parts = message.split(`\n--${/boundary="(.*)"/.exec(message)[1]}`).slice(1, -1);
  return Object.fromEntries(
    parts.map((part) => {
      const [, headers, content] = /^(.*?)\n\n(.*)$/s.exec(part);
      const text = headers.includes('base64') ? Buffer.from(content, 'base64').toString() : content;
      return [/filename="(.*)"/.exec(headers)?.[1] ?? 'nested', text];
    }),
  );
}

const STANDARD = ['cloud-config', 'boothook.sh', 'part-handler.py'];

test('RAW is sent as it is', async () => {
  expect(await sent({ user_data_format: 'RAW', user_data: '#!/bin/sh\necho é\n' })).toBe('#!/bin/sh\necho é\n');
});

test('the default format carries the script and the metadata, in the same bytes each time', async () => {
  const given = [{ user_data: '#!/bin/sh\necho é' }, { role: 'web' }];
  const message = await sent(...given);
  expect(Object.keys(partsOf(message))).toEqual([...STANDARD, 'cfn-userdata', 'loguserdata.py', 'cfn-init-data']);
  expect(partsOf(message)).toMatchObject({ 'cfn-userdata': '#!/bin/sh\necho é', 'cfn-init-data': '{"role": "web"}' });
  expect(await sent(...given)).toBe(message);
});

test("SOFTWARE_CONFIG hands cloud-init the user's text or the user's parts", async () => {
  const plain = partsOf(await sent({ user_data_format: 'SOFTWARE_CONFIG', user_data: '#cloud-config\n' }));
  expect(Object.keys(plain)).toEqual([...STANDARD, 'userdata']);
  expect(plain.userdata).toBe('#cloud-config\n');
  const user_data = 'Content-Type: multipart/mixed; boundary="b"\n\n--b\nContent-Type: text/plain\n\nhello\n--b--\n';
  expect(partsOf(await sent({ user_data_format: 'SOFTWARE_CONFIG', user_data })).nested).toContain('\n\nhello\n--b--');
});

test('an Ignition config gets the metadata as files', async () => {
  const user_data = JSON.stringify({ ignition: { version: '2.2.0' } });
  const { storage } = JSON.parse(await sent({ user_data_format: 'SOFTWARE_CONFIG', user_data }, { a: 1 }));
  expect(storage.files[0]).toMatchObject({
    path: '/var/lib/heat-cfntools/cfn-init-data',
    contents: { source: 'data:,%7B%22a%22%3A%201%7D' },
  });
});

test('too much user data is refused without being repeated', async () => {
  const stack = await newSandboxStack();
  const { status, reason } = await stack.attempt(hot({ server: server({ user_data: 'x'.repeat(100_000) }) }));
  expect([status, reason.length < 500]).toEqual(['CREATE_FAILED', true]);
  expect(reason).toContain('Nova allows 65535');
});

test('REBUILD sends new user data once, and a rollback does not wipe a server that was not rebuilt', async () => {
  const stack = await newSandboxStack();
  const template = (user_data, flavor) =>
    hot({ server: server({ user_data, flavor, user_data_format: 'RAW', user_data_update_policy: 'REBUILD' }) });
  const rebuilds = [];
  stack.target.cloud.intercept(({ body }) => {
    if (body?.rebuild) rebuilds.push(atob(body.rebuild.user_data));
    return body?.resize ? { status: 403, body: { forbidden: { message: 'Quota exceeded' } } } : undefined;
  });
  await stack.up(template('one', 'm1.tiny'));
  expect((await stack.attempt(template('two', 'm1.small'), { rollback: true })).status).toBe('ROLLBACK_COMPLETE');
  expect(rebuilds).toEqual([]);
  await stack.up(template('two', 'm1.tiny'));
  expect(rebuilds).toEqual(['two']);
});
