import { type Context, ok, type Reply, route } from '../core/context.js';
import { notFound } from '../core/fault.js';
import type { Service } from '../core/service.js';
import { orders } from './orders.js';
import { barbicanDialect, referenceTo, secretContainers, secrets } from './secrets.js';

const collections = [secrets, secretContainers, orders];

function payload(context: Context): Reply {
  const secret = secrets.get(context);
  if (!secret.payload) throw notFound('Not Found. Sorry but your secret has no payload.');
  const body = Buffer.from(String(secret.payload), secret.payload_content_encoding ? 'base64' : 'utf8');
  return { ...ok(body), headers: { 'content-type': String(secret.payload_content_type) } };
}

export const barbican: Service = {
  type: 'key-manager',
  name: 'barbican',
  prefix: '/key-manager',
  endpoint: '',
  root: '/v1',
  dialect: barbicanDialect,
  discovery: [
    route('GET', '', ({ url }) => ({
      status: 300,
      body: {
        versions: {
          values: [{ id: 'v1', status: 'stable', links: [{ rel: 'self', href: `${url.origin}/key-manager/v1/` }] }],
        },
      },
    })),
  ],
  collections,
  routes: [
    // A create answers with the new item's URL alone.
    ...collections.map((collection) => {
      const { kind, singular, createdStatus = 201 } = collection.spec;
      return route('POST', `/${kind}`, (context) => ({
        status: createdStatus,
        body: { [`${singular}_ref`]: referenceTo(context, singular, collection.create(context, context.body).id) },
      }));
    }),
    route('GET', '/secrets/:id/payload', payload),
  ],
};
