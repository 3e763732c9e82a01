import { commonDialect, type Dialect } from '../core/dialect.js';
import { badRequest, forbidden, notFound } from '../core/fault.js';
import { isoSeconds } from '../core/values.js';

const now = (): string => isoSeconds().slice(0, -1);

export const octaviaDialect: Dialect = {
  ...commonDialect,
  createdStatus: 201,
  deletedStatus: 204,
  stamp: (before) => ({ created_at: before?.created_at ?? now(), updated_at: before ? now() : null }),
  faultReply: ({ status, message }) => ({
    status,
    body: { faultcode: status < 500 ? 'Client' : 'Server', faultstring: message, debuginfo: null },
  }),
  missing: (title, id) => notFound(`${title} ${id} not found.`),
  forbidden: () => forbidden('Policy does not allow this request to be performed.'),
  unknownField: (singular, name) => badRequest(`Unknown attribute for argument ${singular}: ${name}`),
  readOnlyField: (singular, name) => badRequest(`Unknown attribute for argument ${singular}: ${name}`),
  unknownFilter: (name) => badRequest(`Supplied filter '${name}' is not valid.`),
};
