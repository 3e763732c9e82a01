// One server's machine, which gets its settings on a config drive as under Nova.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import ipaddr from 'ipaddr.js';
import { startContainer } from './container.js';
import { IN_CONTAINERS, OUTPUT, SHELL_PORT } from './image.js';
import { startQemu } from './qemu.js';

function networkData({ mac, address, cidr, gateway }) {
  const netmask = ipaddr.IPv4.subnetMaskFromPrefixLength(Number(cidr.split('/')[1])).toString();
  return {
    links: [{ id: 'link', type: 'phy', ethernet_mac_address: mac }],
    networks: [{ id: 'network', link: 'link', type: 'ipv4', ip_address: address, netmask, gateway }],
    services: [],
  };
}

function writeDrive(drive, { id, name, user_data }, port) {
  const files = join(drive, 'openstack/latest');
  mkdirSync(files, { recursive: true });
  const hostname = name.replace(/[^a-z0-9]+/gi, '-').slice(0, 63);
  writeFileSync(join(files, 'meta_data.json'), JSON.stringify({ uuid: id, name, hostname }));
  writeFileSync(join(files, 'network_data.json'), JSON.stringify(networkData(port)));
  if (user_data) writeFileSync(join(files, 'user_data'), Buffer.from(user_data, 'base64'));
}

/** `server` is the sandbox's. `port` names a `link` to make on its `bridge`, and `volumes` pairs ids with files. */
export async function startMachine({ server, port, image, volumes }) {
  const folder = mkdtempSync(join(tmpdir(), 'convect-machine-'));
  const [drive, log] = [join(folder, 'drive'), join(OUTPUT, `${server.name}.log`)];
  writeDrive(drive, server, port);
  const { attach, stop } = await (IN_CONTAINERS ? startContainer : startQemu)({
    folder,
    drive,
    log,
    port,
    image,
    volumes,
  });
  return {
    name: server.name,
    address: port.address,
    attach,

    /** Runs a script as root, which must succeed, and gives what it printed. */
    async sh(script) {
      const socket = connect({ host: port.address, port: SHELL_PORT, allowHalfOpen: true });
      socket.end(`(\nset -e\n${script}\n) </dev/null 2>&1; printf '\\n%s' $?\n`);
      const [, output, code] = /^(.*)\n(\d+)$/s.exec(await text(socket)) ?? [];
      if (code !== '0') throw new Error(`${script} ended with ${code}:\n${output}`);
      return output;
    },

    async stop() {
      await stop();
      rmSync(folder, { recursive: true });
    },
  };
}
