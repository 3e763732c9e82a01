// Writes a template for things that exist, with references in place of their ids.
import { isDeepStrictEqual } from 'node:util';
import {
  type Cloud,
  type Importable,
  type Links,
  LookupFailed,
  type Outside,
  type PropertySchema,
} from '../../plugin/index.js';
import { toPlain } from '../../template/index.js';
import type { Catalog } from '../types/catalog.js';
import type { Definition } from './import-order.js';

export const idOf = ({ id, physicalId }: Importable): string => id ?? physicalId;

const MAX_NAME_LENGTH = 60;

/** Hands out names that no two things share. */
class Namer {
  private readonly counts = new Map<string, number>();

  name(given: unknown, noun: string): string {
    const plain = (text: string): string =>
      text
        .normalize('NFKD')
        .replace(/\p{M}/gu, '')
        .replace(/[^A-Za-z0-9]+/g, '_')
        .replace(/^_|_$/g, '')
        .toLowerCase();
    const own = plain(String(given ?? '').slice(0, MAX_NAME_LENGTH));
    const stem =
      /^[a-z]/.test(own) && !this.counts.has(own) ? own : plain(/^\d/.test(own) ? `${noun} ${own}` : `${own} ${noun}`);
    let [name, count] = [stem, this.counts.get(stem) ?? 1];
    while (this.counts.has(name)) name = `${stem}_${++count}`;
    this.counts.set(name, 1).set(stem, count);
    return name;
  }
}

const isBlank = (value: unknown): boolean =>
  value === undefined || value === null || (typeof value === 'object' && Object.keys(value).length === 0);

/** Without what goes without saying. */
function tidied(schemas: Readonly<Record<string, PropertySchema>>, given: object): object {
  const tidy = (schema: PropertySchema | undefined, value: unknown): unknown => {
    if (schema?.items && Array.isArray(value)) return value.map((item) => tidy(schema.items, item));
    return schema?.members && !isBlank(value) ? tidied(schema.members, value as object) : value;
  };
  const isDefault = (name: string, value: unknown): boolean =>
    isDeepStrictEqual(toPlain(schemas[name]?.default ?? null), value);
  const members = Object.entries(given).map(([name, value]) => [name, tidy(schemas[name], value)] as const);
  return Object.fromEntries(
    members.filter(([name, value]) => value !== undefined && value !== null && !isDefault(name, value)),
  );
}

/** A name serves in other projects and clouds too, but only if it means this thing and no other. */
async function nameOrId(catalog: Catalog, cloud: Cloud, id: string, { kind, name }: Outside): Promise<string> {
  if (typeof name !== 'string' || !name) return id;
  try {
    return (await catalog.finders.get(kind)?.find(cloud, name)) === id ? name : id;
  } catch (error) {
    if (error instanceof LookupFailed) return id;
    throw error;
  }
}

export interface ImportedTemplate {
  readonly template: { readonly resources: Readonly<Record<string, Definition>> };
  /** By parameter, the id that it stands for. */
  readonly outsiders: Readonly<Record<string, string>>;
  /** By their names in the template. */
  readonly things: ReadonlyMap<string, Importable>;
}

export async function templateFor(
  catalog: Catalog,
  cloud: Cloud,
  chosen: readonly Importable[],
  absorbed: { has(id: string): boolean },
  nameOf: (id: string) => unknown,
): Promise<ImportedTemplate> {
  const [resourceNames, parameterNames] = [new Namer(), new Namer()];
  const things = new Map(chosen.map((thing) => [resourceNames.name(thing.name, thing.noun), thing]));
  const names = new Map(Array.from(things, ([name, thing]) => [idOf(thing), name]));
  const outsiders = new Map<string, { id: string; outside: Outside; name: string; noun: string }>();
  const attributes = new Map(
    [...things].flatMap(([name, { gives = {} }]) => Object.entries(gives).map(([id, which]) => [id, [name, which]])),
  );
  const links: Links = {
    has: (id) => names.has(String(id)),
    to(given, { kind, name }) {
      const id = String(given);
      const outside = { kind, name: name ?? nameOf(id) };
      if (!names.has(id) && attributes.has(id)) return { get_attr: attributes.get(id) };
      if (!given || absorbed.has(id)) return undefined;
      if (names.has(id)) return { get_resource: names.get(id) };
      const [key, noun] = [`${outside.kind} ${id}`, outside.kind.replace(/^.*\./, '').replaceAll('_', ' ')];
      const known = outsiders.get(key) ?? {
        id,
        outside,
        noun,
        name: parameterNames.name(`${outside.name ?? ''} ${noun}`, noun),
      };
      outsiders.set(key, known);
      return { get_param: known.name };
    },
  };
  const resources = Array.from(things, ([name, thing]) => {
    const properties = tidied(catalog.types.get(thing.type)?.schemas ?? {}, thing.properties(links));
    const after = (thing.after ?? []).flatMap((id) => names.get(String(id)) ?? []);
    const definition = {
      type: thing.type,
      ...(after.length > 0 && { depends_on: after }),
      ...(!isBlank(properties) && { properties }),
      ...(!isBlank(thing.unknown) && { lifecycle: { ignore: thing.unknown } }),
    };
    return [name, definition];
  });
  const parameters = await Promise.all(
    Array.from(outsiders.values(), async ({ id, outside, name, noun }) => [
      name,
      { type: 'string', description: `An existing ${noun}.`, default: await nameOrId(catalog, cloud, id, outside) },
    ]),
  );
  const template = {
    heat_template_version: '2018-08-31',
    description: 'Resources that were imported from the cloud.',
    ...(parameters.length > 0 && { parameters: Object.fromEntries(parameters) }),
    resources: Object.fromEntries(resources),
  };
  return {
    template,
    things,
    outsiders: Object.fromEntries(Array.from(outsiders.values(), ({ name, id }) => [name, id])),
  };
}
