import { expect, test } from 'vitest';
import { attr, hot, newSandboxStack, os, ref, server, volume } from './support.js';

test('attributes that hold a secret are marked as secret, and others are not', async () => {
  const stack = await newSandboxStack({ user: 'admin' });
  const resources = {
    password: os('Heat::RandomString'),
    part: os('Heat::SoftwareConfig', { config: attr('password', 'value') }),
    mime: os('Heat::MultipartMime', { parts: [{ config: ref('part') }] }),
    plain: os('Heat::MultipartMime', { parts: [{ config: 'text' }] }),
    db: server({ user_data: 'text', metadata: { password: attr('password', 'value') } }),
    disk: volume({ metadata: { password: attr('password', 'value') } }),
    files: os('Swift::Container', { 'X-Container-Meta': { 'Temp-URL-Key': 'key' } }),
    alarm: os('Aodh::EventAlarm', { alarm_actions: ['http://127.0.0.1/signed'] }),
    directory: os('Manila::SecurityService', { type: 'ldap', password: 'text' }),
    job: os('Heat::SoftwareDeployment', { config: ref('plain'), server: 'elsewhere', signal_transport: 'NO_SIGNAL' }),
  };
  const secrets = {
    config: attr('part', 'show'),
    mime: attr('mime', 'config'),
    user_data: attr('db', 'show', 'OS-EXT-SRV-ATTR:user_data'),
    metadata: attr('db', 'show', 'metadata'),
    printed: attr('disk', 'metadata'),

    headers: attr('files', 'HeadContainer'),
    actions: attr('alarm', 'show', 'alarm_actions'),
    password: attr('directory', 'show', 'password'),
    stdout: attr('job', 'deploy_stdout'),
  };
  const open = {
    text: attr('plain', 'config'),
    status: attr('db', 'show', 'status'),
    count: attr('files', 'ObjectCount'),
  };
  await stack.up(hot(resources));
  // A plan masks the secrets among a new resource's properties.
  const readers = Object.entries({ ...secrets, ...open }).map(([name, value]) => [
    `of_${name}`,
    os('Heat::Value', { value }),
  ]);
  const changes = await stack.target.changes(stack.name, hot({ ...resources, ...Object.fromEntries(readers) }));
  const masked = changes.filter(({ properties }) => JSON.stringify(properties).includes('******'));
  expect(masked.map(({ path }) => path.slice('of_'.length)).sort()).toEqual(Object.keys(secrets).sort());

  // To read the consoles makes tokens, so only `up` does. A later plan masks what it found.
  const consoles = (value) => hot({ ...resources, consoles: os('Heat::Value', { value }) });
  await stack.up(consoles(attr('db', 'console_urls')));
  expect(JSON.stringify(await stack.target.changes(stack.name, consoles('none')))).toMatch(/^(?!.*token=).*\*{6}/);
});
