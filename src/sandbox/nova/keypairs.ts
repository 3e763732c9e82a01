// Key pairs belong to a user, not a project, and are known by name.

import { generateKeyPairSync, X509Certificate } from 'node:crypto';
import { createRequire } from 'node:module';
import { Collection } from '../core/collection.js';
import { type Context, ok, param, type Route, route, since } from '../core/context.js';
import { badRequest, conflict, notFound, raise } from '../core/fault.js';
import { choice, matching, text } from '../core/fields.js';
import { readBody } from '../core/form.js';
import type { Doc, Json } from '../core/store.js';
import { isoMicroseconds, pick } from '../core/values.js';
import { novaDialect, novaQuotas } from './dialect.js';

/** It is slow to load, and most commands have no use for it. */
const sshpk = (): typeof import('sshpk') => createRequire(import.meta.url)('sshpk');

export const keypairs: Collection = new Collection<Doc>({
  dialect: novaDialect,
  kind: 'keypairs',
  singular: 'keypair',
  title: 'Keypair',
  access: 'admin',
  operations: [],
  fields: {},
});

export const keypairOf = (context: Context, userId: string, name: string): Doc | undefined =>
  keypairs.peek(context, `${userId}/${name}`);

function userOf(context: Context, given: unknown = context.url.searchParams.get('user_id')): string {
  const user = String((context.version >= 10 && given) || context.caller.userId);
  if (user !== context.caller.userId && !context.caller.admin) throw novaDialect.forbidden('show', 'os-keypairs');
  return user;
}

function named(context: Context): Doc {
  const user = userOf(context);
  return (
    keypairOf(context, user, param(context)) ?? raise(notFound(`Keypair ${param(context)} not found for user ${user}`))
  );
}

function fingerprintOf(type: unknown, key: string): string {
  try {
    if (type === 'x509') return new X509Certificate(key).fingerprint.toLowerCase();
    return sshpk().parseKey(key, 'ssh').fingerprint('md5').toString('hex');
  } catch {
    throw badRequest('Keypair data is invalid: failed to generate fingerprint');
  }
}

function generate(type: unknown): { public_key: string; private_key: string } {
  const private_key = generateKeyPairSync('rsa', { modulusLength: 2048 })
    .privateKey.export({ type: 'pkcs1', format: 'pem' })
    .toString();
  const key = sshpk().parsePrivateKey(private_key, 'pem');
  key.comment = 'Generated-by-Nova';
  const certified = (): string =>
    sshpk().createSelfSignedCertificate(sshpk().identityForUser('sandbox'), key).toString('pem');
  return { private_key, public_key: type === 'x509' ? certified() : key.toPublic().toString('ssh') };
}

const brief = (context: Context, pair: Doc): Json => ({
  ...pick(pair, 'name', 'public_key', 'fingerprint'),
  ...since(context, 2, pick(pair, 'type')),
});

function create(context: Context): Json {
  const modern = context.version >= 92;
  const given = readBody<{ name: string; type: string; public_key?: string; user_id?: string }>(
    context,
    novaDialect,
    'keypair',
    {
      name: matching(
        (name) => (modern ? /^[\w @.-]{1,255}$/ : /^[\w -]{1,255}$/).test(name),
        'a safe name for a key pair',
      ).required(),
      public_key: modern ? text(65_535).required() : text(65_535),
      type: choice('ssh', 'x509').default('ssh').since(2),
      user_id: text().since(10),
    },
  );
  const { name, type } = given;
  const user_id = userOf(context, given.user_id);
  if (keypairOf(context, user_id, name)) throw conflict(`Key pair '${name}' already exists.`);
  novaQuotas.check(context, context.caller.projectId, 'key_pairs', 1, context.store.total(user_id, 'key_pairs'));
  const { public_key, ...secret } = given.public_key === undefined ? generate(type) : { public_key: given.public_key };
  const pair = {
    name,
    type,
    user_id,
    public_key,
    fingerprint: fingerprintOf(type, public_key),
    created_at: isoMicroseconds(),
  };
  // Totals are kept by `project_id`, and this quota is each user's.
  const saved = keypairs.save(context, {
    id: `${user_id}/${name}`,
    project_id: user_id,
    _usage: { key_pairs: 1 },
    ...pair,
  });
  return { ...brief(context, saved), user_id, ...secret };
}

export const keypairRoutes: Route[] = [
  route('GET', '/os-keypairs', (context) => {
    const marker = context.url.searchParams.get('marker') ?? '';
    const later = keypairs.find(context, { user_id: userOf(context) }).filter(({ name }) => String(name) > marker);
    return ok({
      keypairs: later.sort((a, b) => (a.id < b.id ? -1 : 1)).map((pair) => ({ keypair: brief(context, pair) })),
    });
  }),
  route('POST', '/os-keypairs', (context) => ({
    status: context.version >= 2 ? 201 : 200,
    body: { keypair: create(context) },
  })),
  route('GET', '/os-keypairs/:id', (context) => {
    const pair = named(context);
    return ok({
      keypair: {
        ...brief(context, pair),
        ...pick(pair, 'id', 'user_id', 'created_at'),
        deleted: false,
        deleted_at: null,
        updated_at: null,
      },
    });
  }),
  route('DELETE', '/os-keypairs/:id', (context) => {
    keypairs.remove(context, named(context));
    return { status: context.version >= 2 ? 204 : 202 };
  }),
];
