// Lists a type's objects, and reads their properties back through its schema.
import type {
  Cloud,
  Document,
  Importable,
  Inventory,
  Links,
  PropertySchema,
  Props,
  Query,
} from '../../plugin/index.js';
import { isMark } from './identity.js';
import { common, type Item } from './importing.js';
import { fromField } from './observed.js';
import { type RestApi, RestItem } from './rest-item.js';

/** What a type adds to its schema, so that look-ups find its objects and `import` takes them. */
export interface Listed {
  /** What a look-up calls them. */
  readonly kind: string;
  /** The property that names what it is a part of, or several of which it has one. */
  readonly partOf?: string | readonly string[];
  /** For a collection that lies under other items: their collection. Their id is listed under the name in `partOf`. */
  readonly under?: RestApi;
  /** Why it is not imported unless another tool has it on record. */
  leftOut?(item: Item): string | undefined;
  /** The properties that its fields do not show, or show in another way. `undefined` drops one. */
  read?(item: Item, rest: RestItem, cloud: Cloud): Document | Promise<Document>;
  /** Corrects what the schema gives. */
  refine?(thing: Importable, item: Item): Partial<Importable>;
}

/** The owner is always the importing project, and no field holds the specs. */
const NEVER_READ = ['tenant_id', 'value_specs'];
/** Heat's schemas leave some references as plain text. */
const PLAIN_REFERENCE = /_(id|refs?)$/;

const isBlank = (value: unknown): boolean =>
  value === undefined || value === null || value === '' || (typeof value === 'object' && !Object.keys(value).length);

async function listItems(cloud: Cloud, api: RestApi, query?: Query): Promise<Item[]> {
  const { path, listPath = path, items, id = 'id' } = api.collection;
  const listed = await cloud.service(api.service).list(listPath, items, { query });
  return listed.map((item) => ({ ...item, id: String(item[id]) }));
}

/** For a type whose objects are only looked up, or that its service's importer finds. The service applies `narrowedBy` exactly. */
export function lookedUp(kind: string, api: RestApi, narrowedBy: readonly string[] = []): Inventory {
  const isNarrowing = ([field, value]: [string, unknown]): boolean =>
    narrowedBy.includes(field) && typeof value === 'string';
  return {
    kind,
    service: api.service,
    list: (cloud, filters) =>
      listItems(cloud, api, Object.fromEntries(Object.entries(filters).filter(isNarrowing)) as Query),
  };
}

type Visit = (id: unknown, kind: string | undefined) => unknown;

/** Gives `visit` each id in a value, with the kind of thing that it names if the schema says. */
function mapIds(name: string, { idOf, items, members }: PropertySchema, value: unknown, visit: Visit): unknown {
  if (Array.isArray(value)) return value.map((item) => mapIds(name, items ?? ({} as PropertySchema), item, visit));
  if (!members) return idOf || PLAIN_REFERENCE.test(name) ? visit(value, idOf) : value;
  const given = Object.entries(value as Document).filter(([key, each]) => members[key] && !isBlank(each));
  return Object.fromEntries(
    given.map(([key, each]) => [key, mapIds(key, members[key] as PropertySchema, each, visit)]),
  );
}

/** An item as a resource. Each property comes from the field that it is sent as, unless `known` has it. */
export function importableOf(
  { type, properties: props }: { readonly type: string; readonly properties: Props },
  noun: string,
  item: Item,
  known: Document = {},
): Importable {
  const schemas = Object.entries(props)
    .map(([name, { schema }]) => [name, schema] as const)
    .filter(([name, schema]) => !schema.replacedBy && !schema.deprecated && !NEVER_READ.includes(name));
  const values = schemas.flatMap(([name, schema]) => {
    const value = name in known ? known[name] : fromField(schema, item[schema.sentAs ?? name]);
    return schema.secret || isBlank(value) || isMark(value) ? [] : [{ name, schema, value }];
  });
  const withIds = (visit: Visit): Document =>
    Object.fromEntries(values.map(({ name, schema, value }) => [name, mapIds(name, schema, value, visit)]));
  const needs: unknown[] = [];
  withIds((id) => needs.push(id));
  return {
    ...common(type, noun, item),
    needs,
    unknown: schemas.flatMap(([name, { secret, updatable }]) => (secret && !updatable ? name : [])),
    properties: (links: Links) =>
      withIds((id, kind) => (kind || links.has(id) ? links.to(id, { kind: kind ?? '' }) : id)),
  };
}

interface Declared {
  readonly type: string;
  readonly properties: Props;
  readonly api: RestApi;
  pathOf?(properties: Document): string;
}

export function restInventory(declared: Declared, listed: Listed): Inventory {
  const { api, pathOf, properties } = declared;
  const owners = [listed.partOf ?? []].flat();
  const [owner = ''] = owners;
  const secrets = Object.entries(properties).flatMap(([name, { schema }]) =>
    schema.secret ? (schema.sentAs ?? name) : [],
  );
  const apiOf = (item: Document): RestApi =>
    pathOf ? { ...api, collection: { ...api.collection, path: pathOf(item) } } : api;

  async function all(cloud: Cloud, isIncluded = (_item: Item): boolean => true): Promise<Item[]> {
    if (!listed.under) return (await listItems(cloud, api)).filter(isIncluded);
    const lists = (await listItems(cloud, listed.under)).filter(isIncluded).map(async ({ id }) => {
      const items = await listItems(cloud, apiOf({ [owner]: id }));
      return items.map((item) => ({ ...item, [owner]: id }));
    });
    return (await Promise.all(lists)).flat();
  }

  async function importable(cloud: Cloud, item: Item, isClaimed: boolean): Promise<Importable> {
    const rest = new RestItem(apiOf(item), cloud, item.id);
    const known = { ...(listed.under && { [owner]: item[owner] }), ...(await listed.read?.(item, rest, cloud)) };
    const needed = Object.keys(properties).find(
      (name) => properties[name]?.schema.secret && properties[name].schema.required,
    );
    const objection = needed ? `The template would have to hold its "${needed}".` : listed.leftOut?.(item);
    const thing = {
      ...importableOf(declared, api.noun, item, known),
      partOf: owners.map((name) => known[name] ?? item[properties[name]?.schema.sentAs ?? name]).find(Boolean),
      leftOut: rest.is('failed', item) ? 'It has failed.' : isClaimed ? undefined : objection,
    };
    return { ...thing, ...listed.refine?.(thing, item) };
  }

  return {
    kind: listed.kind,
    service: api.service,
    list: async (cloud) =>
      (await all(cloud)).map((item) =>
        Object.fromEntries(Object.entries(item).filter(([field]) => !secrets.includes(field))),
      ),
    async importables(cloud, claimed) {
      const { projectId } = await cloud.identity();
      const own = await all(cloud, (item) => (item.project_id ?? item.tenant_id ?? projectId) === projectId);
      return Promise.all(own.map((item) => importable(cloud, item, claimed.has(item.id))));
    },
  };
}
