// Lists: filters, sorting and paging.

import type { Collection, Filter } from './collection.js';
import { type Context, isTrue, queryFlag } from './context.js';
import { badRequest } from './fault.js';
import { fieldNamed } from './fields.js';
import { type Doc, isIndexed, type Json } from './store.js';
import { pick, unique } from './values.js';

const CONTROLS = new Set(['limit', 'marker', 'offset', 'sort', 'sort_key', 'sort_dir', 'fields', 'page_reverse']);

function tagFilter(mode: 'every' | 'some', wanted: boolean): Filter<Doc> {
  return (_context, doc, values) =>
    values.flatMap((value) => value.split(','))[mode]((tag) => (doc.tags as string[]).includes(tag)) === wanted;
}

export const tagFilters: Readonly<Record<string, Filter<Doc>>> = {
  tags: tagFilter('every', true),
  'tags-any': tagFilter('some', true),
  'not-tags': tagFilter('every', false),
  'not-tags-any': tagFilter('some', false),
};

function equals(actual: unknown, wanted: string): boolean {
  if (Array.isArray(actual)) return actual.some((one) => equals(one, wanted));
  return typeof actual === 'boolean' ? actual === isTrue(wanted) : String(actual ?? '') === wanted;
}

function testsOf(context: Context, collection: Collection): ((doc: Doc) => boolean)[] {
  const { filters = {}, fields, dialect, extensible } = collection.spec;
  const query = context.url.searchParams;
  return unique(query.keys()).flatMap((name) => {
    if (CONTROLS.has(name)) return [];
    const values = query.getAll(name);
    const custom = Object.hasOwn(filters, name) && filters[name];
    if (custom) return (doc: Doc) => custom(context, doc, values);
    const field = fieldNamed(fields, name);
    if (name !== 'id' && (!field || field.rules.hidden)) {
      if (dialect.unknownFilter) throw dialect.unknownFilter(name);
      if (!extensible) return [];
    }
    return (doc: Doc) => {
      const actual = Object.hasOwn(doc, name) ? doc[name] : collection.view(context, doc)[name];
      return values.some((value) => equals(actual, value));
    };
  });
}

/** The narrowest index that the request allows. A project's is the widest, so it comes last. */
function indexFor(context: Context, collection: Collection, scope: Json): [string, string] | undefined {
  const { fields, filters = {} } = collection.spec;
  const query = context.url.searchParams;
  const fromQuery = [...query].filter(([name, value]) => {
    const plain = name === 'tags' ? name in filters && !value.includes(',') : !(name in filters) && name in fields;
    return plain && value && isIndexed(name) && query.getAll(name).length === 1;
  });
  const usable = [...fromQuery, ...(Object.entries(scope) as [string, string][])];
  return usable.find(([name]) => name !== 'project_id') ?? usable[0];
}

function count(context: Context, name: string): number | undefined {
  const value = context.url.searchParams.get(name);
  if (value === null) return undefined;
  if (!/^\d+$/.test(value)) throw badRequest(`Invalid input received: ${name} must be an integer of 0 or more`);
  return Number(value);
}

function sortOrder(query: URLSearchParams): [key: string, direction: string | undefined][] {
  const keys = query.getAll('sort_key').map((key, index) => [key, query.getAll('sort_dir')[index]]);
  return (query
    .get('sort')
    ?.split(',')
    .map((part) => part.split(':')) ?? keys) as [string, string | undefined][];
}

function candidates(context: Context, collection: Collection, scope: Json): Iterable<Doc> {
  const { kind, dialect } = collection.spec;
  const query = context.url.searchParams;
  const after = (dialect.pageSize && query.get('marker')) || undefined;
  if (after && !collection.peek(context, after)) {
    throw dialect.unknownFilter ? collection.missing(after) : badRequest(`marker [${after}] not found`);
  }
  const by = indexFor(context, collection, scope);
  const ids = collection.spec.filters?.id ? [] : unique(query.getAll('id'));
  const order = sortOrder(query);
  if (!order.length && !ids.length) return context.store.scan(kind, { by, after, newestFirst: dialect.newestFirst });

  const docs = ids.length
    ? ids.flatMap((id) => collection.peek(context, id) ?? [])
    : [...context.store.scan(kind, { by })];
  for (const [key, direction = dialect.newestFirst ? 'desc' : 'asc'] of order.reverse()) {
    const value = (doc: Doc): string | number => (doc[key] ?? '') as string | number;
    const sign = direction === 'desc' ? -1 : 1;
    docs.sort((a, b) => sign * (Number(value(a) > value(b)) - Number(value(a) < value(b))));
  }
  return docs.slice(docs.findIndex((doc) => doc.id === after) + 1);
}

/** The body of a list. `within` narrows it to a parent; `members` to a summary. */
export function listBody(
  context: Context,
  collection: Collection,
  within: Json = {},
  members?: readonly string[],
): Json {
  const { dialect, kind, plural = kind, listed, visible } = collection.spec;
  const { caller, url, settings } = context;
  const everyProject = caller.admin && (!dialect.listsOwnProject || queryFlag(context, 'all_tenants'));
  const scope =
    collection.hasOwners && !everyProject && !visible ? { ...within, project_id: caller.projectId } : within;
  const tests = testsOf(context, collection);
  const longest = dialect.pageSize && (settings.pageSize ?? dialect.pageSize);
  const limit = longest ? Math.min(count(context, 'limit') || longest, longest) : Number.POSITIVE_INFINITY;
  let skip = count(context, 'offset') ?? 0;

  const page: Doc[] = [];
  let next: URL | undefined;
  for (const doc of candidates(context, collection, scope)) {
    if (Object.entries(scope).some(([field, value]) => doc[field] !== value)) continue;
    if (!collection.canSee(context, doc) || listed?.(context, doc) === false) continue;
    if (!tests.every((test) => test(doc)) || skip-- > 0) continue;
    // As in OpenStack, a full page has a link even when nothing follows.
    if (page.push(doc) === limit) {
      next = new URL(url);
      next.searchParams.delete('offset');
      next.searchParams.set('marker', doc.id);
      break;
    }
  }
  const shown = members ?? url.searchParams.getAll('fields');
  const items = page
    .map((doc) => collection.view(context, doc))
    .map((view) => (shown.length ? pick(view, ...shown) : view));
  return { [plural]: items, ...dialect.pageLinks(context, plural, next) };
}
