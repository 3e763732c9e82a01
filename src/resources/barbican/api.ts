// Barbican names things by URL. Only its last part is used, so a template cannot send the token elsewhere.
import {
  type Cloud,
  type Document,
  type Finder,
  LookupFailed,
  type Query,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { isUuid } from '../shared/finder.js';
import type { RestApi } from '../shared/rest-item.js';

export const SERVICE = 'key-manager';

export type Kind = 'secret' | 'container' | 'order';

export const idIn = (reference: string): string => reference.slice(reference.lastIndexOf('/') + 1);

const pathOf = (kind: Kind, reference: string): string => `/${kind}s/${segment(idIn(reference))}`;

export function barbicanApi(kind: Kind): RestApi {
  return {
    service: SERVICE,
    noun: kind,
    collection: { path: `/${kind}s`, items: `${kind}s` },
    statuses: {
      busy: /^PENDING$/,
      failed: /^ERROR$/,
      reason: async ({ error_reason }) => error_reason as string | undefined,
    },
  };
}

export function show(cloud: Cloud, kind: Kind, reference: string): Promise<Document | undefined> {
  return unlessGone(cloud.service(SERVICE).get(pathOf(kind, reference)));
}

export function remove(cloud: Cloud, kind: Kind, reference: string): Promise<void> {
  return unlessGone(cloud.service(SERVICE).delete(pathOf(kind, reference)));
}

/** Gives the new item's reference. */
export async function store(cloud: Cloud, kind: Kind, body: Document): Promise<string> {
  return String((await cloud.service(SERVICE).post(`/${kind}s`, body))[`${kind}_ref`]);
}

export function search(cloud: Cloud, kind: Kind, query: Query): Promise<Document[]> {
  return cloud.service(SERVICE).list(`/${kind}s`, `${kind}s`, { query: { limit: 100, ...query } });
}

export async function referencesNamed(cloud: Cloud, kind: Kind, name: string): Promise<string[]> {
  const found = await search(cloud, kind, { name });
  return found.filter((item) => item.name === name).map((item) => String(item[`${kind}_ref`]));
}

/** `undefined` if the secret has none yet. */
export async function payloadOf(cloud: Cloud, reference: string): Promise<string | undefined> {
  const types = (await show(cloud, 'secret', reference))?.content_types as { default: string } | undefined;
  if (!types) return undefined;
  const headers = { accept: types.default };
  return (
    await cloud.service(SERVICE).request('GET', `${pathOf('secret', reference)}/payload`, { headers })
  ).body.toString();
}

export interface SecretReference {
  readonly name: string;
  readonly secret_ref: string;
}

export const secretsIn = (container: Document | undefined): SecretReference[] =>
  (container?.secret_refs ?? []) as SecretReference[];

export const finders: readonly Finder[] = (['secret', 'container'] as const).map((kind) => ({
  kind: `barbican.${kind}`,
  service: SERVICE,
  async find(cloud, reference) {
    const found = isUuid(idIn(reference)) && (await show(cloud, kind, reference));
    if (found) return String(found[`${kind}_ref`]);
    throw new LookupFailed(`The cloud "${cloud.name}" has no ${kind} "${reference}".`, 'Give its URL or its id.');
  },
}));
