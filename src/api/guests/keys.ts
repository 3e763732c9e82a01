// What the guests' routes share.
import { hash, timingSafeEqual } from 'node:crypto';
import { type Instance, metadataOf, type Supervisor } from '../../engine/index.js';
import { type Json, parseJson, reveal, toPlain, type Value } from '../../template/index.js';
import { badRequest } from '../fault.js';

/** Digests have one length, so comparing them tells nothing of the secret's. */
export const isSameSecret = (given: string, known: string): boolean =>
  timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', known, 'buffer'));

/** Whatever the type of the content, since tools send none or a wrong one. Null if there is no body. */
export function jsonIn(body: unknown): Json {
  try {
    return typeof body === 'string' && body.trim() ? (toPlain(parseJson(body)) as Json) : null;
  } catch (error) {
    throw badRequest(`The body is not valid JSON: ${(error as Error).message}`);
  }
}

export async function guestMetadata(supervisor: Supervisor, instance: Instance): Promise<Value> {
  const [written, added] = await metadataOf(supervisor, instance);
  return reveal(new Map([...written, ...added]));
}
