// What guests and hooks' receivers may do. They have no role: each proves a key, which is good for its own resource.
import { hash, timingSafeEqual } from 'node:crypto';
import {
  answerHook,
  type HookTicket,
  hookSignature,
  type Instance,
  keyResource,
  keySecret,
  keyToken,
  metadataOf,
  Refusal,
  reachableWithKey,
  resourceArn,
  signalResource,
  urlSignature,
} from '../engine/index.js';
import type { SignedUrlKind } from '../plugin/index.js';
import { type Json, reveal, type Value } from '../template/index.js';
import { homeOf } from './access.js';
import type { Services } from './command.js';
import { statusOf } from './reports/reports.js';
import { type ResourceState, type StackIdentity, stateOf } from './reports/resource-view.js';

/** The paths that are written into what guests and receivers are given. */
export { GUEST_API, GUEST_IDENTITY, HOOK_ROUTE } from '../engine/index.js';

/** Digests have one length, so comparing them tells nothing of the secret's. */
export const isSameSecret = (given: string, known: string): boolean =>
  timingSafeEqual(hash('sha256', given, 'buffer'), hash('sha256', known, 'buffer'));

export interface PolicyReport {
  readonly uniqueId: string;
  readonly status: string;
  readonly reason?: string;
}

export async function reportToPolicy(
  { supervisor }: Services,
  instance: Instance,
  { uniqueId, status, reason = `Received ${status} signal with UniqueId ${uniqueId}` }: PolicyReport,
): Promise<void> {
  if (!instance.features.awaitsSignals)
    throw new Refusal(
      'not-supported',
      `${instance.name} is ${statusOf(instance)}, and no CreationPolicy of it waits for a signal.`,
    );
  const payload = { UniqueId: uniqueId, Status: status, Reason: reason };
  await signalResource(supervisor, instance.stack.row, instance.name, payload, { instance });
}

/** A resource that a guest has been found to have a right to. */
export interface GuestResource {
  readonly id: string;
  readonly state: ResourceState;
  /** Its signals wait in the inbox until the stack is idle, so a flood of them would pile up. */
  readonly queuesSignals: boolean;
  /** With every secret in plain, since it is for the guest. */
  metadata(): Promise<Value>;
  signal(payload: Json, idempotencyKey?: string): Promise<void>;
  reportToPolicy(report: PolicyReport): Promise<void>;
}

function guestResource(services: Services, instance: Instance): GuestResource {
  const { supervisor, catalog } = services;
  return {
    id: instance.id,
    state: stateOf(instance),
    queuesSignals: catalog.types.get(instance.resolvedType)?.handlers.signal?.whenIdle ?? false,
    metadata: async () => reveal(new Map((await metadataOf(supervisor, instance)).flatMap((part) => [...part]))),
    signal: (payload, idempotencyKey) =>
      signalResource(supervisor, instance.stack.row, instance.name, payload, { instance, idempotencyKey }),
    reportToPolicy: (report) => reportToPolicy(services, instance, report),
  };
}

/** Someone who has proved that they hold a resource's key. */
export interface Guest {
  readonly keyId: string;
  readonly projectId: string;
  token(): string;
  region(): Promise<string | undefined>;
  /** The named resource of the stack that `isStack` picks, if the key is good for this use of it. */
  reach(
    use: 'read' | 'signal',
    isStack: (stack: StackIdentity) => boolean,
    name: string,
  ): Promise<GuestResource | undefined>;
}

async function guestOfKey(services: Services, keyId: string): Promise<Guest | undefined> {
  const { supervisor, store } = services;
  const own = await keyResource(supervisor, keyId);
  if (!own) return undefined;
  return {
    keyId,
    projectId: own.stack.row.projectId,
    token: () => keyToken(store.keys, keyId),
    region: async () => (await homeOf(services, own.stack.row)).region,
    async reach(use, isStack, name) {
      const instance = await reachableWithKey(supervisor, own, use, isStack, name);
      return instance && guestResource(services, instance);
    },
  };
}

/** `knows` checks the caller's password or signature against the key's secret. */
export async function guestWithSecret(
  services: Services,
  keyId: string,
  knows: (secret: string) => boolean,
): Promise<Guest | undefined> {
  return knows(keySecret(services.store.keys, keyId)) ? guestOfKey(services, keyId) : undefined;
}

export async function guestWithToken(services: Services, token: string): Promise<Guest | undefined> {
  const [keyId = ''] = token.split('.', 1);
  return isSameSecret(token, keyToken(services.store.keys, keyId)) ? guestOfKey(services, keyId) : undefined;
}

export interface SignedUrl {
  readonly kind: SignedUrlKind;
  readonly keyId: string;
  readonly signature: string;
  /** The resource that the URL's path names. */
  readonly arn: string;
}

export async function resourceOfUrl(
  services: Services,
  { kind, keyId, signature, arn }: SignedUrl,
): Promise<GuestResource | undefined> {
  const isSigned = isSameSecret(signature, urlSignature(services.store.keys, keyId, kind));
  const instance = isSigned ? await keyResource(services.supervisor, keyId) : undefined;
  return instance && resourceArn(instance) === arn ? guestResource(services, instance) : undefined;
}

/** False if the signature is wrong, or the pause that the ticket names is over. */
export async function answerHookUrl(
  { store, supervisor }: Services,
  ticket: HookTicket,
  signature: string,
  abort: boolean,
): Promise<boolean> {
  return isSameSecret(signature, hookSignature(store.keys, ticket)) && answerHook(supervisor, ticket, abort);
}
