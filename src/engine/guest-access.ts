// A resource's key and URLs. They derive from the store's key and the instance's id, so nothing has to be kept or revoked.
import type { GuestAccess, SignedUrlKind } from '../plugin/index.js';
import type { Cipher } from '../store/index.js';
import { stackArn } from '../template/index.js';
import type { Instance } from './instance.js';
import type { Session } from './session.js';

/** A process's own, or else those with which a stack's last operation began. */
export interface GuestSettings {
  /** Where guests reach Convect. */
  readonly url?: string;
  /** Where users reach the REST API. */
  readonly apiUrl?: string;
  /** Where the command line listens, for its next command on the stack. */
  readonly listen?: string;
  /** A simulated cloud does not answer for its servers. */
  readonly manual?: boolean;
}

/** A name that never resolves. */
const NOWHERE = 'http://convect.invalid';
/** In the catalog of a cloud whose servers run nothing. */
const SIMULATION = 'simulation';

export const GUEST_API = '/guest/v1';
export const GUEST_IDENTITY = '/guest/identity/v3';

export const keySecret = (cipher: Cipher, keyId: string): string => cipher.derive(`guest key ${keyId}`);
export const keyToken = (cipher: Cipher, keyId: string): string => `${keyId}.${cipher.derive(`guest token ${keyId}`)}`;
export const urlSignature = (cipher: Cipher, keyId: string, kind: SignedUrlKind): string =>
  cipher.derive(`guest url ${kind} ${keyId}`);

export const resourceArn = ({ stack, name }: Instance): string => `${stackArn(stack.row)}/resources/${name}`;

/** The ids of the stack and the instance that a key belongs to. */
export function keyHolderIds(keyId: string): [stackId: string, instanceId: string] | undefined {
  if (!/^[0-9a-f]{64}$/.test(keyId)) return undefined;
  const uuid = (hex: string): string => hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  return [uuid(keyId.slice(0, 32)), uuid(keyId.slice(32))];
}

export function guestAccess({ guests, options }: Session, instance: Instance): GuestAccess {
  const cipher = options.services?.store.cipher;
  if (!cipher) throw new Error('There is no state, so there are no keys.');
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
        Signature: urlSignature(cipher, keyId, kind),
      });
      return `${url}/v1/${kind}/${resourceArn(instance).split('/').map(encodeURIComponent).join('/')}?${query}`;
    },
    signalUrl: `${guests.apiUrl ?? url}/v1/${signalPath}`,
    keyId,
    secretKey: keySecret(cipher, keyId),
    queryUrl: `${url}/v1/`,
    authUrl: url + GUEST_IDENTITY,
    token: keyToken(cipher, keyId),
    tokenSignalUrl: `${url}${GUEST_API}/${signalPath}`,
  };
}

export async function guestsAreSimulated({ guests, options }: Session): Promise<boolean> {
  return !guests.manual && ((await options.cloud?.hasService(SIMULATION)) ?? false);
}

/** Without a cloud nothing is applied, so nothing can be amiss. */
export async function guestsCanReport(session: Session): Promise<boolean> {
  const { guests, options } = session;
  return !options.cloud || guests.url !== undefined || guests.manual || guestsAreSimulated(session);
}

export const STOOD_IN = 'No guest runs in the sandbox, so the sandbox answered for it.';
