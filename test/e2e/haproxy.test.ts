import { join } from 'node:path';
import { expect, test } from 'vitest';
import { eventually, folderWith, startWorld } from '../api/support.js';
import { balanced, configurationSent, serversIn } from '../scaling/balanced.js';
import { post, watching } from '../scaling/support.js';
import { freePort, listening, running } from './programs.js';

test('HAProxy spreads requests over a group as it grows and shrinks', async () => {
  const world = await startWorld();
  const api = await world.as('demo');
  // The members get addresses of the loopback interface, where the back ends below can answer for them.
  const neutron = api.session.service('network');
  const { network } = await neutron.post('/networks', { network: { name: 'loopback' } });
  const pool = { start: '127.9.0.10', end: '127.9.0.20' };
  await neutron.post('/subnets', {
    subnet: {
      name: 'loopback',
      network_id: network.id,
      cidr: '127.9.0.0/24',
      ip_version: 4,
      enable_dhcp: false,
      allocation_pools: [pool],
    },
  });
  const [front, back] = [await freePort(), await freePort()];
  const unwell = new Set();
  for (let last = 10; last <= 20; last++) {
    const address = `127.9.0.${last}`;
    const answer = ({ url }, reply) => reply.writeHead(url === '/well' && unwell.has(address) ? 500 : 200).end(address);
    await listening(answer, address, back);
  }

  const HealthCheck = {
    Target: `HTTP:${back}/well`,
    Interval: 1,
    Timeout: 1,
    HealthyThreshold: 1,
    UnhealthyThreshold: 1,
  };
  const Listeners = [{ LoadBalancerPort: front, InstancePort: back, Protocol: 'HTTP' }];
  const template = balanced({ balancer: { Listeners, HealthCheck }, group: { VPCZoneIdentifier: ['loopback'] } });
  const { outputs } = watching(api, await api.create('web', template));
  const { up, down } = await outputs();

  async function answering() {
    const seen = new Set();
    for (let count = 0; count < 6; count++) seen.add((await post(`http://127.0.0.1:${front}/`)).text);
    return [...seen].sort();
  }
  let stop = async () => {};
  async function follows(size) {
    const sent = await configurationSent(world, api, size);
    // On its own server it has every address, and an account.
    const local = sent.replace('bind :', 'bind 127.0.0.1:').replace(/ {2}(user|group) haproxy\n/g, '');
    await stop();
    stop = await running('haproxy', '-db', '-f', join(folderWith({ cfg: `${local}\n` }), 'cfg'));
    const members = serversIn(sent).sort();
    await eventually(async () => (await outputs()).addresses.split(',').sort()).toEqual(members);
    await eventually(answering).toEqual(members);
    return members;
  }

  const first = await follows(2);
  await post(up);
  expect(await follows(3)).toEqual(expect.arrayContaining(first));
  await post(down);
  const [sick, well] = await follows(2);
  unwell.add(sick);
  await eventually(answering).toEqual([well]);
});
