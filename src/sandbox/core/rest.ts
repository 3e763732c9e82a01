// The routes that collections have in common.

import type { Collection, Operation } from './collection.js';
import { type Context, noContent, ok, param, type Reply, type Route, route } from './context.js';
import { requireAdmin } from './dialect.js';
import { badRequest, notFound } from './fault.js';
import { list, map, text } from './fields.js';
import { member, readMember } from './form.js';
import { listBody } from './listing.js';
import type { Doc, Json } from './store.js';
import { isJson, omit, unique } from './values.js';

export function pathOf({ spec }: Collection): string {
  return spec.path ?? `/${(spec.plural ?? spec.kind).replaceAll('_', '-')}`;
}

export function restRoutes(collection: Collection): Route[] {
  const { dialect, singular, parent, access, bare, summary, operations } = collection.spec;
  const { createdStatus = dialect.createdStatus, deletedStatus = dialect.deletedStatus } = collection.spec;
  const path = pathOf(collection);
  const input = (context: Context): unknown => (bare ? context.body : member(context.body, singular));

  function within(context: Context, how: 'get' | 'own'): Json {
    return parent ? { [parent.field]: parent.collection()[how](context, param(context, parent.field)).id } : {};
  }

  function target(context: Context, action?: string): Doc {
    const scope = within(context, action ? 'own' : 'get');
    const doc = action ? collection.own(context, param(context), action) : collection.get(context);
    if (parent && doc[parent.field] !== scope[parent.field]) throw collection.missing(doc.id);
    return doc;
  }

  const lister = (members?: readonly string[]) => (context: Context) => {
    if (access === 'admin') requireAdmin(context, dialect, 'list', singular);
    return ok(listBody(context, collection, within(context, 'get'), members));
  };

  const routes: Record<Operation, Route[]> = {
    list: [route('GET', path, lister(summary)), ...(summary ? [route('GET', `${path}/detail`, lister())] : [])],
    show: [
      route('GET', `${path}/:id`, (context) => {
        const doc = access === 'admin' ? collection.peek(context, param(context)) : undefined;
        if (access === 'admin' && !(doc && collection.canSee(context, doc)))
          requireAdmin(context, dialect, 'get', singular);
        return ok(collection.wrap(context, target(context)));
      }),
    ],
    create: [
      route('POST', path, (context) => {
        if (!collection.hasOwners) requireAdmin(context, dialect, 'create', singular);
        const doc = collection.create(context, input(context), within(context, 'own'));
        return { status: createdStatus, body: collection.wrap(context, doc) };
      }),
    ],
    update: [
      route(dialect.updateMethod, `${path}/:id`, (context) =>
        ok(collection.wrap(context, collection.update(context, target(context, 'update'), input(context)))),
      ),
    ],
    delete: [
      route('DELETE', `${path}/:id`, (context) => {
        collection.delete(context, target(context, 'delete'));
        return { status: deletedStatus };
      }),
    ],
  };
  return (operations ?? (Object.keys(routes) as Operation[])).flatMap((operation) => routes[operation]);
}

export type Action<T> = ((context: Context, doc: T) => Reply) | ((context: Context, doc: T) => void);

/** `POST .../ID/action`, whose body's key names what to do. An action that returns nothing gives 202. */
export function actionRoute<T extends Doc>(
  collection: Collection<T>,
  actions: Readonly<Record<string, Action<T>>>,
): Route {
  return route('POST', `${pathOf(collection)}/:id/action`, (context) => {
    const [name = ''] = isJson(context.body) ? Object.keys(context.body) : [];
    const action = Object.hasOwn(actions, name) && actions[name];
    if (!action) throw badRequest(`There is no such action: ${name}`);
    return action(context, collection.own(context, param(context), name)) ?? { status: 202 };
  });
}

/** `.../ID/tags`, for a collection whose documents have `tags`. */
export function tagRoutes(collection: Collection, tag = text(255, 1)): Route[] {
  const path = `${pathOf(collection)}/:id/tags`;
  const tagsOf = (context: Context): string[] => collection.get(context).tags as string[];
  function set(context: Context, tags: unknown): Json {
    const checked = readMember<string[]>(
      { ...context, body: { tags } },
      collection.spec.dialect,
      'tags',
      list(tag, 50),
    );
    return { tags: collection.save(context, collection.own(context), { tags: unique(checked) }).tags };
  }
  function existing(context: Context): string {
    const name = param(context, 'tag');
    if (!tagsOf(context).includes(name)) throw notFound(`Tag ${name} could not be found.`, 'TagNotFound');
    return name;
  }
  return [
    route('GET', path, (context) => ok({ tags: tagsOf(context) })),
    route('PUT', path, (context) => ok(set(context, member(context.body, 'tags')))),
    route('DELETE', path, (context) => {
      set(context, []);
      return noContent;
    }),
    route('GET', `${path}/:tag`, (context) => {
      existing(context);
      return noContent;
    }),
    route('PUT', `${path}/:tag`, (context) => {
      set(context, [...tagsOf(context), param(context, 'tag')]);
      return { status: 201 };
    }),
    route('DELETE', `${path}/:tag`, (context) => {
      const gone = existing(context);
      set(
        context,
        tagsOf(context).filter((name) => name !== gone),
      );
      return noContent;
    }),
  ];
}

export interface MapRouteSpec<T> {
  /** The document's member, which is also the key in bodies. */
  readonly field: string;
  /** The path's last part, if it is not `field`. */
  readonly segment?: string;
  /** The key that wraps a single entry, if any. */
  readonly entryKey?: string;
  readonly deletedStatus: number;
  /** Refuses a change. */
  check?(context: Context, doc: T, entries: Json): void;
}

/** `.../ID/metadata` and the like: a map of text, changed as a whole or by key. */
export function mapRoutes<T extends Doc>(collection: Collection<T>, spec: MapRouteSpec<T>): Route[] {
  const { field, segment = field, entryKey } = spec;
  const { dialect } = collection.spec;
  const path = `${pathOf(collection)}/:id/${segment}`;
  const entriesOf = (context: Context): Json => collection.get(context)[field] as Json;
  const given = (context: Context, body = context.body): Json =>
    readMember({ ...context, body }, dialect, field, map(text()));
  function set(context: Context, entries: Json): Reply {
    const doc = collection.own(context);
    spec.check?.(context, doc, entries);
    collection.save(context, { ...doc, [field]: entries });
    return ok({ [field]: entries });
  }
  function entry(context: Context): Reply {
    const key = param(context, 'key');
    const entries = entriesOf(context);
    if (!Object.hasOwn(entries, key)) throw notFound(`Metadata item ${key} was not found`);
    return ok(entryKey ? { [entryKey]: { [key]: entries[key] } } : { [key]: entries[key] });
  }
  return [
    route('GET', path, (context) => ok({ [field]: entriesOf(context) })),
    route('PUT', path, (context) => set(context, given(context))),
    route('POST', path, (context) => set(context, { ...entriesOf(context), ...given(context) })),
    route('GET', `${path}/:key`, entry),
    route('PUT', `${path}/:key`, (context) => {
      const one = given(context, { [field]: entryKey ? member(context.body, entryKey) : context.body });
      if (Object.keys(one).join() !== param(context, 'key')) throw badRequest('Request body and URI mismatch');
      set(context, { ...entriesOf(context), ...one });
      return entry(context);
    }),
    route('DELETE', `${path}/:key`, (context) => {
      entry(context);
      set(context, omit(entriesOf(context), param(context, 'key')));
      return { status: spec.deletedStatus };
    }),
  ];
}
