// The console of a service, in a browser, with a real Keystone and a real cloud behind it.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { findCloudConfig } from '../../src/openstack/index.js';
import { client, folderWith, logIn, spawnService } from '../api/support.js';
import { openPage } from '../console/support.js';
import { realCloud } from '../support/target.js';

const user = findCloudConfig({ name: realCloud, env: process.env });
const TEMPLATE = { 'web.yaml': readFileSync(new URL('../../examples/web.yaml', import.meta.url), 'utf8') };
const PAUSING = { 'env.yaml': 'resource_registry: {resources: {volume: {hooks: pre-update}}}' };
const SLOWLY = { timeout: 180_000 };

test('a member logs in, and creates, replaces, cancels, repairs and deletes', { timeout: 900_000 }, async () => {
  const flags = ['--auth', 'keystone', '--cloud', `${realCloud}-admin`, '--listen', '127.0.0.1:0'];
  const { url } = await spawnService([...flags, '--state', folderWith()]);
  const { token, session } = await logIn(user);
  const [name, api] = [`console-${randomUUID().slice(0, 8)}`, client(url, token)];
  onTestFinished(async () => {
    for (const { id } of (await api.call('GET', '/stacks')).json.stacks) await api.remove(`/stacks/${name}/${id}`);
  }, SLOWLY.timeout);
  const [compute, network, storage] = ['compute', 'network', 'block-storage'].map((type) => session.service(type));
  async function idOf(resource) {
    const [{ id }] = (await api.call('GET', '/stacks')).json.stacks;
    return (await api.call('GET', `/stacks/${name}/${id}/resources/${resource}`)).json.resource.physical_resource_id;
  }

  const { page, button, link, region, field, sees, reaches, start, choose, retype } = await openPage(`${url}/console`);
  page.setDefaultTimeout(SLOWLY.timeout);
  await field('User').fill(user.auth.username);
  await field('Password').fill(user.auth.password);
  await field('Project').fill(user.auth.project_name);
  await button('Log in').click();
  await start(name, TEMPLATE);
  await button('Review the plan').click();
  await button('Create').click();
  await reaches('Create complete');
  const first = await idOf('server');

  await link('Update').click();
  await field('greeting').fill('Goodbye');
  await button('Review the plan').click();
  expect(await region('Replace').innerText()).toMatch(/server.*\+ echo "Goodbye"/s);
  await page.getByLabel(/I accept/).check();
  await button('Apply').click();
  await reaches('Update complete');
  const second = await idOf('server');
  expect((await compute.get(`/servers/${second}`)).server.status).toBe('ACTIVE');
  await expect(compute.get(`/servers/${first}`)).rejects.toMatchObject({ status: 404 });

  await link('Update').click();
  await field('Files').check();
  await choose({ ...TEMPLATE, ...PAUSING });
  await retype('volume_size', '2');
  await button('Review the plan').click();
  await button('Apply').click();
  await button('Continue volume').waitFor();
  await button('Cancel').click();
  await page.getByLabel('Roll back afterwards').check();
  await button('Cancel the operation').click();
  await reaches('Rollback complete');
  expect((await storage.get(`/volumes/${await idOf('volume')}`)).volume.size).toBe(1);

  await network.delete(`/floatingips/${await idOf('floating_ip')}`);
  await link('Drift').click();
  await sees('floating_ip');
  await button('Repair').click();
  await reaches('Update complete');
  const { floatingip } = await network.get(`/floatingips/${await idOf('floating_ip')}`);
  expect(floatingip.port_id).toBe(await idOf('port'));

  await button('Delete').click();
  await field("Type the stack's name").fill(name);
  await button('Delete the stack').click();
  await reaches('Delete complete');
  await expect(compute.get(`/servers/${second}`)).rejects.toMatchObject({ status: 404 });
});
