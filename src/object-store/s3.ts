import { setTimeout as sleep } from 'node:timers/promises';
import aws4 from 'aws4';
import { CloudError, type Method, type Reply } from '../openstack/index.js';
import { Throttle } from '../openstack/throttle.js';
import { Transport } from '../openstack/transport.js';
import {
  type ObjectStore,
  type ObjectStoreAccess,
  ObjectStoreConfigError,
  type Place,
  pathOf,
  TIMEOUT_SECONDS,
} from './objects.js';

const ATTEMPTS_ON_CONFLICT = 5;
const CONFLICT_PAUSE_MS = 100;

/** The texts of one element of S3's replies. Those that are read here hold nothing that XML escapes. */
const textsOf = ({ body }: Reply, element: string): string[] =>
  Array.from(body.toString().matchAll(new RegExp(`<${element}>([^<]*)<`, 'g')), ([, text = '']) => text);

export function openS3(place: Place, { env }: ObjectStoreAccess): ObjectStore {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (!accessKeyId || !secretAccessKey)
    throw new ObjectStoreConfigError('State in S3 needs a login. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.');
  const credentials = { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN || undefined };
  const region = env.AWS_REGION || env.AWS_DEFAULT_REGION || 'us-east-1';
  const endpoint = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || `https://s3.${region}.amazonaws.com`;
  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint))
    throw new ObjectStoreConfigError('AWS_ENDPOINT_URL must be an http or https URL.');
  const cacert = env.AWS_CA_BUNDLE || undefined;
  const transport = new Transport({ name: 'S3', auth: {}, cacert, api_timeout: TIMEOUT_SECONDS });
  const throttle = new Throttle();

  function send(method: Method, path: string, body?: Buffer, more = {}): Promise<Reply> {
    const url = new URL(endpoint.replace(/\/+$/, '') + path);
    const own = { ...(body && { 'content-type': 'application/octet-stream' }), ...more };
    const request = { service: 's3', region, method, host: url.host, path: url.pathname + url.search, body };
    const signed = Object.entries(aws4.sign({ ...request, headers: own }, credentials).headers ?? {});
    const headers = Object.fromEntries(signed.map(([name, value]) => [name.toLowerCase(), String(value)]));
    return transport.send('The S3 service', { method, url: url.href, headers, body, repeatable: true }, throttle);
  }

  function accepted(reply: Reply): Reply {
    if (reply.status < 300) return reply;
    const reason = [...textsOf(reply, 'Code'), ...textsOf(reply, 'Message')].join(': ') || 'no reason given';
    const message = `The S3 service refused a call to the bucket ${place.container} (HTTP ${reply.status}): ${reason}`;
    throw new CloudError(message, reply.status);
  }

  /** A bare 404 may be a gateway's, and a missing bucket says nothing of what it held. */
  const isAbsent = (reply: Reply): boolean => reply.status === 404 && textsOf(reply, 'Code')[0] === 'NoSuchKey';

  return {
    async get(name) {
      const reply = await send('GET', pathOf(place, name));
      return isAbsent(reply) ? undefined : accepted(reply).body;
    },
    async create(name, body) {
      for (let attempt = 1; ; attempt++) {
        const reply = await send('PUT', pathOf(place, name), body, { 'if-none-match': '*' });
        if (reply.status === 412) return false;
        // With 409, another write to the object is under way, and S3 asks for a new try.
        if (reply.status !== 409 || attempt === ATTEMPTS_ON_CONFLICT) return Boolean(accepted(reply));
        await sleep(attempt * CONFLICT_PAUSE_MS);
      }
    },
    put: async (name, body) => void accepted(await send('PUT', pathOf(place, name), body)),
    async delete(name) {
      const reply = await send('DELETE', pathOf(place, name));
      if (!isAbsent(reply)) accepted(reply);
    },
    async list(start, limit) {
      const query = new URLSearchParams({ 'list-type': '2', 'max-keys': String(limit), prefix: place.prefix + start });
      const reply = accepted(await send('GET', `/${place.container}?${query}`));
      return textsOf(reply, 'Key').map((key) => key.slice(place.prefix.length));
    },
    // A bucket's region and policy are its owner's choice, so a missing one is an error.
    prepare: async () => {},
    close: () => transport.close(),
  };
}
