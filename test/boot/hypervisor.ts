// Gives each of a sandbox's servers a machine, with its address and its volumes, for as long as the server lasts.
// A subnet is a bridge. There are no floating addresses and no security groups.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ip, run } from './image.js';
import { startMachine } from './machine.js';

/** The address at which guests reach the test's own processes. */
export const HOST = '198.51.100.1';

export async function prepareNetwork() {
  const links = JSON.parse(await ip('-json link show'));
  if (links.some(({ ifname, flags }) => ifname !== 'lo' && flags.includes('UP')))
    throw new Error('Guests need a network with no way out: use .ci/boot.');
  await ip('link set lo up');
  await ip(`address replace ${HOST} dev lo`);
}

/** `imageOf` gives the disk image for a server. */
export function startHypervisor(cloud, imageOf) {
  const folder = mkdtempSync(join(tmpdir(), 'convect-volumes-'));
  const [machines, bridges, links] = [new Map(), new Map(), []];

  async function plug(server) {
    const port = cloud.list('ports').find(({ device_id }) => device_id === server.id);
    const [{ subnet_id, ip_address: address }] = port.fixed_ips;
    const { cidr, gateway_ip: gateway } = cloud.list('subnets').find(({ id }) => id === subnet_id);
    if (!bridges.has(subnet_id)) {
      const bridge = `bridge${bridges.size}`;
      bridges.set(subnet_id, bridge);
      // Without an address of its own, a bridge changes it as machines come and go.
      await ip(`link add ${bridge} address 02:00:00:00:00:01 up type bridge`);
      await ip(`address add ${gateway}/${cidr.split('/')[1]} dev ${bridge}`);
    }
    const link = `port${links.length}`;
    links.push(link);
    return { link, bridge: bridges.get(subnet_id), mac: port.mac_address, address, cidr, gateway };
  }

  async function volumesOf(server) {
    const own = cloud.list('volumes').filter(({ attachments }) => attachments.some((to) => to.server_id === server.id));
    for (const { id, size } of own) await run('truncate', '-s', `${size}G`, join(folder, id));
    return own.map(({ id }) => [id, join(folder, id)]);
  }

  async function follow(servers) {
    for (const [id, machine] of machines) {
      if (servers.some((server) => server.id === id)) continue;
      machines.delete(id);
      await machine.stop();
    }
    for (const server of servers.filter(({ status }) => status === 'ACTIVE')) {
      const volumes = await volumesOf(server);
      if (machines.has(server.id)) await machines.get(server.id).attach(volumes);
      else
        machines.set(
          server.id,
          await startMachine({ server, volumes, port: await plug(server), image: imageOf(server) }),
        );
    }
  }

  let isRunning = true;
  const following = (async () => {
    for (; isRunning; await sleep(500)) await follow(cloud.list('servers'));
  })();

  return {
    /** Rejects if a machine cannot be run. */
    following,
    machines: (pattern = /./) => [...machines.values()].filter(({ name }) => pattern.test(name)),
    async close() {
      isRunning = false;
      await following.catch(() => {});
      await follow([]);
      // A container's link goes with it.
      for (const link of [...links, ...bridges.values()]) await ip(`link delete ${link}`).catch(() => {});
      rmSync(folder, { recursive: true });
    },
  };
}
