// Accounts, containers and objects. Each keeps the headers that were set on it.

import { Collection, type Owned } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { commonDialect, type Dialect } from '../core/dialect.js';
import { notFound } from '../core/fault.js';

export type Headers = Record<string, string>;

export interface Stored extends Owned {
  name: string;
  headers: Headers;
}

export interface StoredObject extends Stored {
  container_id: string;
  bytes: number;
  hash: string;
  last_modified: string;
  /** In base64. */
  _content: string;
}

export const swiftDialect: Dialect = {
  ...commonDialect,
  faultReply: ({ status, message }) => ({ status, headers: { 'content-type': 'text/plain' }, body: message }),
  missing: () => notFound('The resource could not be found.'),
};

const kept = <T extends Stored>(singular: string): Collection<T> =>
  new Collection<T>({
    dialect: swiftDialect,
    kind: `swift_${singular}s`,
    singular,
    title: singular,
    fields: {},
    operations: [],
  });

export const accounts = kept('account');
export const containers = kept('container');
export const objects = kept<StoredObject>('object');

/** The request's headers that match, laid over `before`. An empty value or `X-Remove-…` removes one. */
export function withHeaders({ headers }: Context, settable: RegExp, before: Headers = {}): Headers {
  const result = { ...before };
  for (const [given, value] of Object.entries(headers)) {
    const name = given.replace(/^x-remove-/, 'x-').replaceAll('_', '-');
    if (!settable.test(name)) continue;
    if (value && !given.startsWith('x-remove-')) result[name] = String(value);
    else delete result[name];
  }
  return result;
}
