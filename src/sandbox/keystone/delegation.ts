// Trusts and application credentials: two ways to lend one's roles.

import type { Collection } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { badRequest, forbidden } from '../core/fault.js';
import { anything, flag, integer, list, matching, shape, text } from '../core/fields.js';
import type { Doc } from '../core/store.js';
import { isoMicroseconds } from '../core/values.js';
import { keystoneCollection } from './dialect.js';
import { digest, projects, users } from './directory.js';
import { effectiveRoles, roles } from './roles.js';
import { tokens } from './token-records.js';

export interface Delegation extends Doc {
  project_id: string;
  roles: { id: string; name: string }[];
  expires_at: string | null;
}

export interface Trust extends Delegation {
  trustor_user_id: string;
  trustee_user_id: string;
  impersonation: boolean;
  remaining_uses: number | null;
  redelegation_count: number;
}

export interface ApplicationCredential extends Delegation {
  user_id: string;
  unrestricted: boolean;
  secret: string;
}

const MAX_REDELEGATIONS = 3;

/** Keystone reads a time without a zone as UTC. */
export const parseTime = (time: string): number => Date.parse(/(Z|[+-]\d\d:?\d\d)$/.test(time) ? time : `${time}Z`);

const shared = {
  roles: list(shape({ id: text(), name: text() })).default([]),
  expires_at: matching((time) => !Number.isNaN(parseTime(time)), 'a time in ISO 8601 format').default(null),
};

function checkDelegation(context: Context, doc: Delegation, userId: string, zone: string): void {
  const held = effectiveRoles(context, users.get(context, userId), doc.project_id);
  doc.roles = doc.roles.map((wanted) => {
    const role = held.find(({ id, name }) => (wanted.id ? id === wanted.id : name === wanted.name));
    if (!role) throw roles.missing(wanted.id ?? wanted.name);
    return { id: role.id, name: role.name, domain_id: role.domain_id };
  });
  if (!doc.expires_at) return;
  if (parseTime(doc.expires_at) < Date.now()) throw badRequest("The 'expires_at' must not be before now.");
  doc.expires_at = isoMicroseconds(parseTime(doc.expires_at)) + zone;
}

export const trusts: Collection<Trust> = keystoneCollection<Trust>({
  singular: 'trust',
  path: '/OS-TRUST/trusts',
  access: 'public',
  operations: ['list', 'show'],
  fields: {
    ...shared,
    trustor_user_id: text().required(),
    trustee_user_id: text().required(),
    impersonation: flag().required(),
    project_id: text().default(null),
    remaining_uses: integer(1).default(null),
    allow_redelegation: flag().nullable().hidden(),
    redelegation_count: integer(0, MAX_REDELEGATIONS).nullable(),
  },
  visible: ({ caller }, trust) => [trust.trustor_user_id, trust.trustee_user_id].includes(caller.userId),
  creating(context, trust) {
    const token = tokens.peek(context, String(context.headers['x-auth-token']));
    if (token?.credential_id)
      throw forbidden("Using method 'application_credential' is not allowed for managing trusts.");
    if (trust.trustor_user_id !== context.caller.userId)
      throw forbidden('The authenticated user should match the trustor.');
    const depth = token?.trust_id ? trusts.get(context, token.trust_id).redelegation_count - 1 : MAX_REDELEGATIONS;
    if (depth < 0) throw forbidden('Remaining redelegation depth of 0 out of allowed range of [0..3]');
    if (!users.peek(context, trust.trustee_user_id)) throw users.missing(trust.trustee_user_id);
    if (trust.project_id && !projects.peek(context, trust.project_id)) throw projects.missing(trust.project_id);
    if (trust.project_id && !trust.roles.length) throw forbidden('At least one role should be specified.');
    checkDelegation(context, trust, trust.trustor_user_id, 'Z');
    trust.redelegation_count = trust.allow_redelegation ? Math.min(trust.redelegation_count ?? depth, depth) : 0;
  },
});

export const applicationCredentials: Collection<ApplicationCredential> = keystoneCollection<ApplicationCredential>({
  singular: 'application_credential',
  path: '/users/:user_id/application_credentials',
  access: 'public',
  operations: ['show'],
  parent: { field: 'user_id', collection: () => users },
  fields: {
    ...shared,
    name: text(255, 1).required(),
    description: text(65_535).default(null),
    secret: text(4096).nullable().hidden(),
    unrestricted: flag().default(false),
    access_rules: list(anything()),
  },
  uniqueBy: ['name', 'user_id'],
  visible: ({ caller }, credential) => credential.user_id === caller.userId,
  creating(context, credential) {
    checkDelegation(context, credential, credential.user_id, '');
    credential.secret = digest(credential.id, credential.secret);
  },
});
