// The habits in which OpenStack's services differ from one another.

import { randomUUID } from 'node:crypto';
import { STATUS_CODES } from 'node:http';
import type { Context, Method, Reply } from './context.js';
import { badRequest, type Fault, forbidden, notFound } from './fault.js';
import type { Json } from './store.js';

export interface Dialect {
  readonly updateMethod: Method;
  readonly createdStatus: number;
  readonly deletedStatus: number;
  /** The longest page, unless the settings name one. Without it, lists are never paged. */
  readonly pageSize?: number;
  readonly newestFirst?: boolean;
  /** An administrator's lists hold other projects' things only with `all_tenants`. */
  readonly listsOwnProject?: boolean;
  newId(): string;
  /** Members to set on each write, such as times. */
  stamp(before: Json | undefined): Json;
  /** A list's members beside its items. `next` is there if more follow. */
  pageLinks(context: Context, plural: string, next: URL | undefined): Json;
  faultReply(fault: Fault): Reply;
  missing(title: string, id: string): Fault;
  forbidden(action: string, singular: string, field?: string): Fault;
  unknownField(singular: string, name: string): Fault;
  readOnlyField(singular: string, name: string, mode: 'create' | 'update'): Fault;
  missingField(singular: string, name: string): Fault;
  badField(name: string, reason: string): Fault;
  /** Without it, unknown filters are ignored. */
  unknownFilter?(name: string): Fault;
}

const FAULT_NAMES: Readonly<Record<number, string>> = {
  400: 'badRequest',
  403: 'forbidden',
  404: 'itemNotFound',
  405: 'badMethod',
  409: 'conflictingRequest',
  413: 'overLimit',
  503: 'serviceUnavailable',
};

const invalid = (name: string, reason: string): Fault =>
  badRequest(`Invalid input for field/attribute ${name}. ${reason}`);
const unexpected = (singular: string, name: string): Fault =>
  invalid(singular, `Additional properties are not allowed ('${name}' was unexpected)`);

/** What Nova and Cinder share. Other services override parts of it. */
export const commonDialect: Dialect = {
  updateMethod: 'PUT',
  createdStatus: 200,
  deletedStatus: 202,
  pageSize: 1000,
  newId: randomUUID,
  stamp: () => ({}),
  pageLinks: (_context, plural, next) => (next ? { [`${plural}_links`]: [{ rel: 'next', href: next.href }] } : {}),
  faultReply: ({ status, message }) => ({
    status,
    body: { [FAULT_NAMES[status] ?? 'computeFault']: { code: status, message } },
  }),
  missing: (title, id) => notFound(`${title} ${id} could not be found.`),
  forbidden: (action, singular) => forbidden(`Policy doesn't allow ${singular}:${action} to be performed.`),
  unknownField: unexpected,
  readOnlyField: unexpected,
  missingField: (singular, name) => invalid(singular, `'${name}' is a required property`),
  badField: invalid,
};

/** Keystone's fault, which every service also gives for a bad token. */
export function identityFault({ status, message }: Fault): Reply {
  return { status, body: { error: { code: status, message, title: STATUS_CODES[status] } } };
}

export function requireAdmin(context: Context, dialect: Dialect, action: string, singular: string): void {
  if (!context.caller.admin) throw dialect.forbidden(action, singular);
}
