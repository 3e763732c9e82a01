// Convect's guest tools against a real Heat, where the lab has one. Run .ci/guests first: it makes the guest's image.
import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { findCloudConfig } from '../../src/openstack/index.js';
import { client, eventually, hot, logIn } from '../api/support.js';
import { cfnTemplate, deployments, expectConfigured, outputsOf, server, startAgent } from '../e2e/stacks.js';
import { guestWithTools } from '../e2e/support.js';
import { realCloud } from '../support/target.js';

const [HEAT, HEAT_CFN, CATALOG_HEAT, CATALOG_CFN] = [18004, 18000, 8004, 8000];
const as = (name) => logIn(findCloudConfig({ name, env: process.env }));
const hasHeat = await fetch(`http://127.0.0.1:${HEAT}/`).then(Boolean, () => false);

/** Starts a stack, and boots a guest with the user data that Heat gave to Nova. */
async function booted(template, serverName) {
  const [guest, user, admin] = await Promise.all([guestWithTools(), as(realCloud), as(`${realCloud}-admin`)]);
  const { token } = await user.keystone.get('/auth/tokens', { headers: { 'x-subject-token': user.token } });
  for (const { type, endpoints } of token.catalog)
    if (['identity', 'object-store'].includes(type)) await guest.reach(Number(new URL(endpoints[0].url).port));
  await guest.reach(HEAT_CFN);
  // The catalog's ports are kept for Convect, so in the guest they lead to Heat's.
  await guest.reach(CATALOG_HEAT, { to: HEAT });
  await guest.reach(CATALOG_CFN, { to: HEAT_CFN });

  const heat = client(`http://127.0.0.1:${HEAT}`, user.token, {
    project: user.projectId,
    headers: { accept: 'application/json' },
  });
  const path = await heat.start(`guest-${randomUUID()}`, template);
  onTestFinished(() => heat.remove(path));
  const resource = async () => (await heat.call('GET', `${path}/resources/${serverName}`)).json.resource;
  await eventually(async () => (await resource())?.resource_status).toBe('CREATE_COMPLETE');
  const headers = { 'x-openstack-nova-api-version': '2.3' };
  const shown = await admin.session
    .service('compute')
    .get(`/servers/${(await resource()).physical_resource_id}`, { headers });
  await guest.boot(Buffer.from(shown.server['OS-EXT-SRV-ATTR:user_data'], 'base64'));
  return { guest, heat, path, outputs: async () => outputsOf((await heat.call('GET', path)).json.stack) };
}

test.runIf(hasHeat)(
  "cfn-init, cfn-signal and cfn-hup work with Heat's user data, keys and wait conditions",
  async () => {
    const { guest, heat, path, outputs } = await booted(cfnTemplate('hello\n'), 'web');
    await heat.settle(path, 'CREATE_COMPLETE');
    expectConfigured(guest, (await outputs()).signals);
    await heat.update(path, cfnTemplate('again\n'));
    await eventually(() => guest.read('/record')).toBe('app\nhello\napp\nagain\n');
  },
);

test.runIf(hasHeat).for([
  ['POLL_SERVER_CFN', 'CFN_SIGNAL'],
  ['POLL_SERVER_HEAT', 'HEAT_SIGNAL'],
  ['POLL_TEMP_URL', 'TEMP_URL_SIGNAL'],
])('the agent runs a deployment by %s and %s', async ([software_config_transport, signalTransport]) => {
  const { resources, outputs: declared, expected } = deployments('done', [signalTransport]);
  const worker = server({ user_data_format: 'SOFTWARE_CONFIG', software_config_transport });
  const { guest, heat, path, outputs } = await booted(hot({ worker, ...resources }, { outputs: declared }), 'worker');
  await startAgent(guest);
  await heat.settle(path, 'CREATE_COMPLETE');
  expect(await outputs()).toEqual(expected);
});
