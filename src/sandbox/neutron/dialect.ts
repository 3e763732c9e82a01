import { Collection, type CollectionSpec, type Owned } from '../core/collection.js';
import { commonDialect, type Dialect } from '../core/dialect.js';
import { badRequest, conflict, Fault, forbidden, notFound } from '../core/fault.js';
import { type Fields, readOnly, text } from '../core/fields.js';
import { tagFilters } from '../core/listing.js';
import { Quotas } from '../core/quotas.js';
import { isoSeconds } from '../core/values.js';

const FAULT_TYPES: Readonly<Record<number, string>> = {
  400: 'HTTPBadRequest',
  404: 'HTTPNotFound',
  409: 'HTTPConflict',
};

export const neutronDialect: Dialect = {
  ...commonDialect,
  createdStatus: 201,
  deletedStatus: 204,
  pageSize: Number.POSITIVE_INFINITY,
  faultReply: ({ status, message, type = FAULT_TYPES[status] ?? 'HTTPInternalServerError' }) => ({
    status,
    body: { NeutronError: { type, message, detail: '' } },
  }),
  missing: (title, id) => notFound(`${title} ${id} could not be found.`, `${title}NotFound`),
  forbidden(action, singular, field) {
    const rule = `rule:${action}_${singular}`;
    return forbidden(
      `${field ? `(${rule} and ${rule}:${field})` : rule} is disallowed by policy`,
      'PolicyNotAuthorized',
    );
  },
  unknownField: (_singular, name) => badRequest(`Unrecognized attribute(s) '${name}'`),
  readOnlyField: (_singular, name, mode) =>
    badRequest(
      mode === 'create' ? `Attribute '${name}' not allowed in POST` : `Cannot update read-only attribute ${name}`,
    ),
  missingField: (_singular, name) => badRequest(`Failed to parse request. Required attribute '${name}' not specified`),
  badField: (name, reason) =>
    /converted|not an integer|IP subnet/.test(reason)
      ? invalidInput(reason)
      : badRequest(`Invalid input for ${name}. Reason: ${reason}.`),
  unknownFilter: (name) => badRequest(`['${name}'] is invalid attribute for filtering`),
};

const stampingDialect: Dialect = {
  ...neutronDialect,
  stamp: (before) => ({
    created_at: before?.created_at ?? isoSeconds(),
    updated_at: isoSeconds(),
    revision_number: Number(before?.revision_number ?? 0) + 1,
  }),
};

export const invalidInput = (reason: string): Fault =>
  badRequest(`Invalid input for operation: ${reason}.`, 'InvalidInput');
export const badCall = (resource: string, reason: string): Fault =>
  badRequest(`Bad ${resource} request: ${reason}.`, 'BadRequest');

export const neutronQuotas = new Quotas(
  'network',
  () => ({
    network: 1000,
    subnet: 1000,
    subnetpool: -1,
    port: 10_000,
    router: 500,
    floatingip: 1000,
    rbac_policy: 500,
    security_group: 1000,
    security_group_rule: 10_000,
    trunk: -1,
  }),
  ({ name }) => conflict(`Quota exceeded for resources: ['${name}'].`, 'OverQuota'),
);

export const nameField = text().default('');

const ownerFields: Fields = { project_id: text().fixed(), tenant_id: text().fixed() };
const standardFields: Fields = {
  description: text().default(''),
  tags: readOnly([]),
  created_at: readOnly(),
  updated_at: readOnly(),
  revision_number: readOnly(),
};

export type NeutronSpec<T extends Owned> = Omit<CollectionSpec<T>, 'dialect'> & {
  /** It lacks the standard description, tags and times. */
  readonly plain?: boolean;
};

export function neutronCollection<T extends Owned>(spec: NeutronSpec<T>): Collection<T> {
  const hasOwners = (spec.access ?? 'project') === 'project';
  return new Collection<T>({
    dialect: spec.plain ? neutronDialect : stampingDialect,
    ...(hasOwners && { quotas: neutronQuotas, usage: () => ({ [spec.singular]: 1 }) }),
    ...spec,
    fields: { ...ownerFields, ...(!spec.plain && standardFields), ...spec.fields },
    filters: { ...(!spec.plain && tagFilters), ...spec.filters },
    creating(context, doc) {
      doc.project_id = String(doc.tenant_id ?? doc.project_id ?? context.caller.projectId);
      Object.assign(doc, { tenant_id: doc.project_id });
      if (doc.project_id !== context.caller.projectId && !context.caller.admin) {
        throw badRequest(
          "Specifying 'project_id' or 'tenant_id' other than the authenticated project in request requires admin privileges",
        );
      }
      spec.creating?.(context, doc);
    },
    updating(context, doc, before, changes) {
      const awaited = /^revision_number=(\d+)$/.exec(String(context.headers['if-match']))?.[1];
      if (awaited && Number(awaited) !== before.revision_number)
        throw new Fault(
          412,
          `Constrained to ${awaited}, but current revision is ${before.revision_number}`,
          'RevisionNumberConstraintFailed',
        );
      spec.updating?.(context, doc, before, changes);
    },
  });
}
