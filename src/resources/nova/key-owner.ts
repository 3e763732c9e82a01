// A key pair belongs to one user. Nova tells the project's other members that it does not exist.
import {
  type Cloud,
  type Document,
  hasStatus,
  type ReadContext,
  type ResourceState,
  segment,
  unlessGone,
} from '../../plugin/index.js';

export const KEY_PAIR = 'OS::Nova::KeyPair';

type KeyPair = Pick<ResourceState<Document>, 'properties' | 'data'>;

/** The owner's id. It is not known for a key pair that was recorded before owners were. */
export const ownerOf = ({ properties, data }: KeyPair): string | undefined =>
  (properties.user || data.owner) as string | undefined;

export const publicKeyOf = ({ properties, data }: KeyPair): string | undefined =>
  (properties.public_key || data.public_key) as string | undefined;

export function describeOwner(pair: KeyPair): string {
  const owner = ownerOf(pair);
  if (!owner) return 'the user who made it';
  return pair.data.ownerName ? `the user ${pair.data.ownerName} (${owner})` : `the user ${owner}`;
}

/** The caller's key pair of this name, or that user's. */
export async function readKeyPair(cloud: Cloud, name: string, user_id?: string): Promise<Document | undefined> {
  const reply = cloud
    .service('compute')
    .get<{ keypair: Document }>(`/os-keypairs/${segment(name)}`, { query: { user_id } });
  return (await unlessGone(reply))?.keypair;
}

/** Whether Nova's key pair has the resource's public key, as far as that is known. */
export function hasSameKey(pair: KeyPair, found: Document): boolean {
  const known = publicKeyOf(pair);
  return !known || known.trim() === String(found.public_key).trim();
}

/** Nova's document; `undefined` if the key pair is gone; `hidden` if the caller has no way to tell. */
export async function lookAsOwner(cloud: Cloud, name: string, pair: KeyPair): Promise<Document | undefined | 'hidden'> {
  const owner = ownerOf(pair);
  try {
    const found = await readKeyPair(cloud, name, owner);
    if (owner) return found;
    return found && hasSameKey(pair, found) ? found : 'hidden';
  } catch (error) {
    if (hasStatus(error, 403) && owner && owner !== (await cloud.identity()).userId) return 'hidden';
    throw error;
  }
}

/** Nova gives a new server its creator's key pair, which may be missing or be another key under the same name. */
export async function requireOwnKey({ cloud, sibling }: ReadContext<unknown>, name: string): Promise<void> {
  const pair = sibling(name);
  if (pair?.type !== KEY_PAIR || ownerOf(pair) === (await cloud.identity()).userId) return;
  const own = await readKeyPair(cloud, name);
  if (own && hasSameKey(pair, own)) return;
  throw new Error(
    `The key pair "${name}" belongs to ${describeOwner(pair)}, and Nova gives a server only a key pair of the user who creates it. Run this as that user, or import the same public key under that name for yourself.`,
  );
}
