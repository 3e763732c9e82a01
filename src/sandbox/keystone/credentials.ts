// Credentials of the type ec2. They are kept, and nothing logs in with them.
import { createHash } from 'node:crypto';
import type { Collection, Owned } from '../core/collection.js';
import { noContent, type Route, route } from '../core/context.js';
import { conflict } from '../core/fault.js';
import { choice, text } from '../core/fields.js';
import { member } from '../core/form.js';
import { keystoneCollection, keystoneDialect } from './dialect.js';

export const credentials: Collection<Owned> = keystoneCollection<Owned>({
  singular: 'credential',
  access: 'public',
  operations: ['list', 'show'],
  fields: {
    type: choice('ec2').required(),
    user_id: text().required(),
    project_id: text().required(),
    blob: text(65_535).required(),
  },
  visible: ({ caller }, { user_id }) => user_id === caller.userId,
  // Keystone checks its policy first, and that needs the credential's user.
  missing: () => keystoneDialect.forbidden('get', 'credential'),
  creating(context, credential) {
    if (!context.caller.admin && credential.user_id !== context.caller.userId)
      throw keystoneDialect.forbidden('create', 'credential');
    Object.assign(credential, {
      id: createHash('sha256')
        .update(String(JSON.parse(String(credential.blob)).access))
        .digest('hex'),
    });
    if (credentials.peek(context, credential.id)) throw conflict('Conflict occurred attempting to store credential.');
  },
});

export const credentialRoutes: Route[] = [
  route('POST', '/credentials', (context) => ({
    status: 201,
    body: credentials.wrap(context, credentials.create(context, member(context.body, 'credential'))),
  })),
  route('DELETE', '/credentials/:id', (context) => {
    credentials.remove(context, credentials.get(context));
    return noContent;
  }),
];
