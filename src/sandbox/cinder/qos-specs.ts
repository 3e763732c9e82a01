import { Collection } from '../core/collection.js';
import { accepted, type Context, isTrue, ok, type Reply, type Route, route } from '../core/context.js';
import { commonDialect as dialect, requireAdmin } from '../core/dialect.js';
import { badRequest, conflict } from '../core/fault.js';
import { choice, list, readOnly, text } from '../core/fields.js';
import { readMember } from '../core/form.js';
import type { Doc, Json } from '../core/store.js';
import { omit } from '../core/values.js';
import { volumeTypes } from './types.js';

const OWN_QOS_MEMBERS = ['id', 'name', 'consumer'];

function dissociate(context: Context, where: Json): void {
  for (const type of volumeTypes.find(context, where)) volumeTypes.save(context, type, { qos_specs_id: null });
}

export const qosSpecs: Collection = new Collection<Doc>({
  dialect,
  kind: 'qos_specs',
  singular: 'qos_specs',
  title: 'QoS spec',
  access: 'admin',
  extensible: true,
  fields: {
    name: text(255, 1).required(),
    consumer: choice('front-end', 'back-end', 'both').default('back-end'),
    id: readOnly(),
  },
  creating(context, { name }) {
    if (qosSpecs.first(context, { name })) throw conflict(`QoS Specs ${name} already exists.`);
  },
  deleting(context, { id }) {
    if (isTrue(context.url.searchParams.get('force'))) dissociate(context, { qos_specs_id: id });
    if (volumeTypes.first(context, { qos_specs_id: id })) throw badRequest('Qos specs still in use.');
  },
  view(_context, doc) {
    const specs = omit(doc, ...OWN_QOS_MEMBERS);
    return { ...Object.fromEntries(Object.keys(specs).map((key) => [key, undefined])), specs };
  },
});

type Handler<T> = (context: Context, specs: Doc, typeId: string) => T;

function qosRoute(method: Route['method'], last: string, handle: Handler<Reply> | Handler<void>): Route {
  return route(method, `/qos-specs/:id/${last}`, (context) => {
    requireAdmin(context, dialect, last, 'qos_specs');
    return handle(context, qosSpecs.get(context), context.url.searchParams.get('vol_type_id') ?? '') ?? accepted();
  });
}

export const qosRoutes: Route[] = [
  qosRoute('GET', 'associations', (context, { id }) => {
    const types = volumeTypes.find(context, { qos_specs_id: id });
    return ok({
      qos_associations: types.map((type) => ({ association_type: 'volume_type', id: type.id, name: type.name })),
    });
  }),
  qosRoute('GET', 'associate', (context, { id }, typeId) => {
    const type = volumeTypes.get(context, typeId);
    if ((type.qos_specs_id ?? id) !== id)
      throw badRequest(`Type ${typeId} is already associated with another qos specs: ${type.qos_specs_id}`);
    volumeTypes.save(context, type, { qos_specs_id: id });
  }),
  qosRoute('GET', 'disassociate', (context, { id }, typeId) =>
    dissociate(context, { qos_specs_id: id, id: volumeTypes.get(context, typeId).id }),
  ),
  qosRoute('GET', 'disassociate_all', (context, { id }) => dissociate(context, { qos_specs_id: id })),
  qosRoute('PUT', 'delete_keys', (context, specs) => {
    const keys = readMember<string[]>(context, dialect, 'keys', list(text()));
    const absent = keys.find((key) => OWN_QOS_MEMBERS.includes(key) || !Object.hasOwn(specs, key));
    if (absent) throw badRequest(`QoS spec ${specs.id} has no spec with key ${absent}.`);
    qosSpecs.save(context, omit(specs, ...keys) as Doc);
  }),
];
