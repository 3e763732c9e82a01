// Objects in Swift that a guest reads or writes with a temporary URL, and so with no way to Convect.
import { createHmac, randomBytes } from 'node:crypto';
import { type Cloud, hasStatus, type Json, segment, unlessGone } from '../../plugin/index.js';
import { containerPath, type Headers, headersOf, objectPath, SERVICE, sendHeaders } from '../swift/api.js';

export type Spot = { readonly container: string; readonly object: string };

const KEY_HEADER = 'x-account-meta-temp-url-key';
/** The last second that every Swift can count to. Deleting the container is what ends a URL. */
const EXPIRES = 2 ** 31 - 1;
const MAX_SIGNAL_BYTES = 2 ** 20;

const pathOf = ({ container, object }: Spot): string => objectPath(container, object);

/** By account, so that resources which start together do not each set a key of their own. */
const keysBeingRead = new Map<string, Promise<string>>();

async function readOrSetKey(cloud: Cloud): Promise<string> {
  const existing = (await headersOf(cloud, ''))?.[KEY_HEADER];
  if (existing) return existing;
  const key = randomBytes(32).toString('hex');
  await sendHeaders(cloud, 'POST', '', { [KEY_HEADER]: key });
  return (await headersOf(cloud, ''))?.[KEY_HEADER] ?? key;
}

export async function tempUrl(cloud: Cloud, method: 'GET' | 'PUT', spot: Spot): Promise<string> {
  const account = await cloud.service(SERVICE).url();
  const reading = keysBeingRead.get(account) ?? readOrSetKey(cloud).finally(() => keysBeingRead.delete(account));
  keysBeingRead.set(account, reading);
  const key = await reading;
  const url = new URL(account + pathOf(spot));
  // Swift signs from the version on, whatever a proxy puts before it.
  const signed = decodeURIComponent(url.pathname.slice(Math.max(0, url.pathname.indexOf('/v1/'))));
  const signature = createHmac('sha256', key).update(`${method}\n${EXPIRES}\n${signed}`).digest('hex');
  return `${url}?temp_url_sig=${signature}&temp_url_expires=${EXPIRES}`;
}

/** With `keepsVersions`, an object that is overwritten stays in the container under another name, if the cloud allows. */
export async function makeContainer(cloud: Cloud, container: string, keepsVersions = false): Promise<void> {
  const headers: Headers = keepsVersions ? { 'x-versions-location': segment(container) } : {};
  await sendHeaders(cloud, 'PUT', containerPath(container), headers).catch((error) => {
    // Ceph's gateway refuses the header unless its operator has turned versions on. Swift would ignore it.
    if (!keepsVersions || !hasStatus(error, 412)) throw error;
    return makeContainer(cloud, container);
  });
}

export async function hasVersions(cloud: Cloud, container: string): Promise<boolean> {
  return Boolean((await headersOf(cloud, containerPath(container)))?.['x-versions-location']);
}

export async function putObject(cloud: Cloud, spot: Spot, body: string): Promise<void> {
  await cloud.service(SERVICE).request('PUT', pathOf(spot), { body, headers: { 'content-type': 'application/json' } });
}

interface Listed {
  readonly name: string;
  readonly bytes: number;
}

export async function objectsIn(cloud: Cloud, container: string): Promise<Listed[]> {
  const query = { format: 'json' };
  return (await unlessGone(cloud.service(SERVICE).get<Listed[]>(containerPath(container), { query }))) ?? [];
}

/** What guests have put in a container, oldest first. An empty body is null; one that is too large or not JSON is left out. */
export async function signalsIn(cloud: Cloud, container: string): Promise<Json[]> {
  const listed = await objectsIn(cloud, container);
  const replies = await Promise.all(
    listed
      .filter(({ bytes }) => bytes <= MAX_SIGNAL_BYTES)
      .map(({ name: object }) => unlessGone(cloud.service(SERVICE).request('GET', pathOf({ container, object })))),
  );
  // A signal that came meanwhile has moved the one before it, which would be missed.
  if ((await objectsIn(cloud, container)).length !== listed.length) return signalsIn(cloud, container);
  return replies.flatMap((reply) => {
    try {
      return reply ? [JSON.parse(reply.body.toString() || 'null') as Json] : [];
    } catch {
      return [];
    }
  });
}

export async function deleteObject(cloud: Cloud, spot: Spot): Promise<void> {
  await unlessGone(cloud.service(SERVICE).delete(pathOf(spot)));
}

export async function deleteIfEmpty(cloud: Cloud, container: string): Promise<void> {
  await cloud
    .service(SERVICE)
    .delete(containerPath(container))
    .catch((error) => {
      if (!hasStatus(error, 404, 409)) throw error;
    });
}

/** Old versions sort first, so none is left to take the place of the newest. */
export async function deleteContainer(cloud: Cloud, container: string): Promise<void> {
  for (const { name: object } of await objectsIn(cloud, container)) await deleteObject(cloud, { container, object });
  await deleteIfEmpty(cloud, container);
}
