// Chooses a call's proxy from the environment, by the rules of Python's `requests`, which the `openstack` command uses.
import { BlockList, isIP } from 'node:net';
import { CloudConfigError, type Environment } from './config.js';

export interface ProxyChoice {
  readonly url: URL;
  /** The variable that named it. */
  readonly variable: string;
}

/** A proxy's loopback is not ours, where the sandbox listens. */
const ALWAYS_DIRECT = ['localhost', '127.0.0.1', '::1'];

function isInNetwork(host: string, cidr: string): boolean {
  const [address = '', bits] = cidr.split('/');
  const version = isIP(address);
  if (!version || version !== isIP(host) || !/^\d+$/.test(bits ?? '') || Number(bits) > (version === 4 ? 32 : 128))
    return false;
  const family = version === 4 ? 'ipv4' : 'ipv6';
  const network = new BlockList();
  network.addSubnet(address, Number(bits), family);
  return network.check(host, family);
}

function isDirect(target: URL, env: Environment): boolean {
  const host = target.hostname.replace(/^\[|\]$/g, '');
  const port = target.port || (target.protocol === 'https:' ? 443 : 80);
  const spellings = [host, target.hostname, `${target.hostname}:${port}`];
  const entries = (env.no_proxy || env.NO_PROXY || '').toLowerCase().split(/[\s,]+/);
  return [...entries, ...ALWAYS_DIRECT].some((entry) => {
    if (entry === '*') return true;
    if (entry.includes('/')) return isInNetwork(host, entry);
    const name = entry.replace(/^\*?\./, '');
    return name !== '' && spellings.some((each) => each === name || each.endsWith(`.${name}`));
  });
}

export function proxyFor(target: URL, env: Environment): ProxyChoice | undefined {
  const names = [`${target.protocol.slice(0, -1)}_proxy`, 'all_proxy'].flatMap((name) => [name, name.toUpperCase()]);
  const variable = names.find((name) => env[name]);
  if (!variable || isDirect(target, env)) return undefined;
  const given = String(env[variable]).trim();
  const url = given.includes('://') ? given : `http://${given}`;
  // The value is not quoted, since it may hold a password.
  if (!/^https?:/i.test(url) || !URL.canParse(url)) {
    throw new CloudConfigError(
      `${variable} is not the address of an HTTP proxy.`,
      `Write it as http://HOST:PORT, or add ${target.hostname} to NO_PROXY.`,
    );
  }
  return { url: new URL(url), variable };
}
