// Secrets, and containers of them.

import { STATUS_CODES } from 'node:http';
import { Collection, type CollectionSpec, type Owned } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { commonDialect, type Dialect } from '../core/dialect.js';
import { badRequest, notFound } from '../core/fault.js';
import { choice, integer, list, readOnly, shape, text } from '../core/fields.js';
import { isoSeconds } from '../core/values.js';

const now = (): string => isoSeconds().slice(0, -1);

export const barbicanDialect: Dialect = {
  ...commonDialect,
  createdStatus: 201,
  deletedStatus: 204,
  pageSize: 100,
  stamp: (before) => ({ created: before?.created ?? now(), updated: now() }),
  pageLinks: (_context, _plural, next) => ({ next: next?.href }),
  faultReply: ({ status, message }) => ({
    status,
    body: { code: status, title: STATUS_CODES[status], description: message },
  }),
  missing: (title) => notFound(`${title} not found.`),
};

export const referenceTo = (context: Context, singular: string, id: unknown): string =>
  `${context.url.origin}/key-manager/v1/${singular}s/${id}`;

export function barbicanCollection(spec: Omit<CollectionSpec<Owned>, 'dialect' | 'kind'>): Collection<Owned> {
  return new Collection<Owned>({
    dialect: barbicanDialect,
    kind: `${spec.singular}s`,
    bare: true,
    operations: ['list', 'show', 'delete'],
    ...spec,
    fields: { status: readOnly('ACTIVE'), project_id: readOnly().hidden(), ...spec.fields },
    view: (context, doc) => ({
      id: undefined,
      [`${spec.singular}_ref`]: referenceTo(context, spec.singular, doc.id),
      ...spec.view?.(context, doc),
    }),
  });
}

const optional = text().default(null);

export const secrets = barbicanCollection({
  singular: 'secret',
  title: 'Secret',
  fields: {
    name: optional,
    algorithm: optional,
    mode: optional,
    expiration: optional,
    bit_length: integer(1).default(null),
    secret_type: choice('symmetric', 'public', 'private', 'certificate', 'passphrase', 'opaque').default('opaque'),
    payload: text(20_000, 1).hidden(),
    payload_content_type: choice('text/plain', 'application/octet-stream').hidden(),
    payload_content_encoding: choice('base64').hidden(),
  },
  creating(_context, { payload, payload_content_type: type, payload_content_encoding: encoding }) {
    if (payload && !type) throw badRequest("If 'payload' is supplied, 'payload_content_type' must also be supplied.");
    if (payload && (type === 'text/plain') === Boolean(encoding))
      throw badRequest('payload_content_encoding does not suit the content type.');
  },
  view: (_context, { payload, payload_content_type }) =>
    payload ? { content_types: { default: payload_content_type } } : {},
});

const REQUIRED_SECRETS: Readonly<Record<string, readonly string[]>> = {
  rsa: ['public_key', 'private_key'],
  certificate: ['certificate'],
};

type Held = { name: string; secret_ref: string }[];

export const secretContainers = barbicanCollection({
  singular: 'container',
  title: 'Secrets container',
  fields: {
    name: optional,
    type: choice('generic', 'rsa', 'certificate').required(),
    secret_refs: list(shape({ name: optional, secret_ref: text().required() })).default([]),
    consumers: readOnly([]),
  },
  creating(context, container) {
    const held = container.secret_refs as Held;
    const missing = REQUIRED_SECRETS[String(container.type)]?.find((name) => !held.some((one) => one.name === name));
    if (missing) throw badRequest(`The minimum required reference name is '${missing}' for ${container.type} type`);
    // Ids are kept, since the sandbox's address differs between processes.
    for (const one of held) one.secret_ref = secrets.get(context, one.secret_ref.split('/').at(-1)).id;
  },
  view: (context, container) => ({
    secret_refs: (container.secret_refs as Held)
      .filter(({ secret_ref }) => secrets.peek(context, secret_ref))
      .map(({ name, secret_ref }) => ({ name, secret_ref: referenceTo(context, 'secret', secret_ref) })),
  }),
});
