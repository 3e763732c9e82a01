// A resource's key and URLs. They derive from the store's key for guests and the instance's id, so none has to be kept.

import type { GuestAccess, SignedUrlKind } from '../../plugin/index.js';
import type { Keys } from '../../store/index.js';
import { stackArn } from '../../template/index.js';
import type { Instance } from '../model/instance.js';
import type { Evaluator } from './evaluator.js';

/** A name that never resolves. */
const NOWHERE = 'http://convect.invalid';
/** In the catalog of a cloud whose servers run nothing. */
const SIMULATION = 'simulation';

export const GUEST_API = '/guest/v1';
export const GUEST_IDENTITY = '/guest/identity/v3';

export const keySecret = (keys: Keys, keyId: string): string => keys.deriveForGuest(`guest key ${keyId}`);
export const keyToken = (keys: Keys, keyId: string): string =>
  `${keyId}.${keys.deriveForGuest(`guest token ${keyId}`)}`;
export const urlSignature = (keys: Keys, keyId: string, kind: SignedUrlKind): string =>
  keys.deriveForGuest(`guest url ${kind} ${keyId}`);

export const HOOK_ROUTE = '/v1/hooks';

/** Names one pause of one resource at a hook. */
export interface HookTicket {
  readonly stackId: string;
  readonly ticket: string;
}

export const hookSignature = (keys: Keys, { stackId, ticket }: HookTicket): string =>
  keys.deriveForGuest(`hook ${stackId} ${ticket}`);

/** The URL that ends one pause. Null if Convect listens nowhere. */
export function hookUrl(
  { guests, store }: Evaluator,
  ticket: HookTicket,
  verdict: 'continue' | 'abort',
): string | null {
  const query = `Signature=${encodeURIComponent(hookSignature(store.keys, ticket))}`;
  return guests.url ? `${guests.url}${HOOK_ROUTE}/${ticket.stackId}/${ticket.ticket}/${verdict}?${query}` : null;
}

export const resourceArn = ({ stack, name }: Instance): string => `${stackArn(stack.row)}/resources/${name}`;

/** The ids of the stack and the instance that a key belongs to. */
export function keyResourceIds(keyId: string): [stackId: string, instanceId: string] | undefined {
  if (!/^[0-9a-f]{64}$/.test(keyId)) return undefined;
  const uuid = (hex: string): string => hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  return [uuid(keyId.slice(0, 32)), uuid(keyId.slice(32))];
}

export function guestAccess({ guests, store }: Evaluator, instance: Instance): GuestAccess {
  const { keys } = store;
  const { projectId, name, id } = instance.stack.row;
  const keyId = `${id}${instance.id}`.replaceAll('-', '');
  const url = guests.url ?? NOWHERE;
  const signalPath = [projectId, 'stacks', name, id, 'resources', instance.name, 'signal']
    .map(encodeURIComponent)
    .join('/');
  return {
    hasAddress: guests.url !== undefined,
    signedUrl(kind) {
      const query = new URLSearchParams({
        SignatureMethod: 'HmacSHA256',
        SignatureVersion: '2',
        AWSAccessKeyId: keyId,
        Signature: urlSignature(keys, keyId, kind),
      });
      return `${url}/v1/${kind}/${resourceArn(instance).split('/').map(encodeURIComponent).join('/')}?${query}`;
    },
    signalUrl: `${guests.apiUrl ?? url}/v1/${signalPath}`,
    keyId,
    get secretKey() {
      return keySecret(keys, keyId);
    },
    queryUrl: `${url}/v1/`,
    authUrl: url + GUEST_IDENTITY,
    get token() {
      return keyToken(keys, keyId);
    },
    tokenSignalUrl: `${url}${GUEST_API}/${signalPath}`,
  };
}

export async function guestsAreSimulated({ guests, options }: Evaluator): Promise<boolean> {
  return !guests.manual && ((await options.cloud?.hasService(SIMULATION)) ?? false);
}

/** Without a cloud nothing is applied, so nothing can be amiss. */
export async function guestsCanReport(evaluator: Evaluator): Promise<boolean> {
  const { guests, options } = evaluator;
  return !options.cloud || guests.url !== undefined || guests.manual || guestsAreSimulated(evaluator);
}
