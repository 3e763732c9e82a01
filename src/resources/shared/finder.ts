import { type Cloud, type Document, type Finder, LookupFailed, type Query, suggest } from '../../plugin/index.js';
import { type RestApi, RestItem } from './rest-item.js';

const MAX_LISTED = 10;

export const isUuid = (text: string): boolean => /^[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$/i.test(text);

interface Search extends Pick<Finder, 'isSource'> {
  /** A filter that narrows a list to a name, or near enough. */
  byName?(name: string): Query;
  /** Filters for every list. */
  scope?(cloud: Cloud): Promise<Query>;
  /** A list that shows items whole, for a kind that is read with `readOnce` as soon as it is found. */
  readonly wholeItemsAt?: string;
}

export function notFound(cloud: Cloud, noun: string, given: string, names: string[]): LookupFailed {
  const choices =
    names.length > 0 && names.length <= MAX_LISTED ? `It has: ${names.toSorted().join(', ')}.` : undefined;
  return new LookupFailed(`The cloud "${cloud.name}" has no ${noun} "${given}".`, suggest(given, names) ?? choices);
}

const questionAbout = ({ service, collection }: RestApi, id: string): string => `${service} ${collection.path} ${id}`;

/** An item that many resources use and none changes, such as a flavor. `undefined` if it is gone. */
export function readOnce<T>(cloud: Cloud, api: RestApi, id: string): Promise<T | undefined> {
  return cloud.once(questionAbout(api, id), () => new RestItem(api, cloud, id).read<T>());
}

/** Finds the items of a collection by id or by name. */
export function restFinder(kind: string, api: RestApi, search: Search = {}): Finder {
  const { byName = (name) => ({ name }), scope, wholeItemsAt, isSource } = search;
  const { path, items, id: key = 'id' } = api.collection;
  return {
    kind,
    service: api.service,
    isSource,
    async find(cloud, given) {
      if (isUuid(given) && (await new RestItem(api, cloud, given).read())) return given;
      const filters = await scope?.(cloud);
      const list = (query?: Query): Promise<Document[]> =>
        cloud.service(api.service).list(wholeItemsAt ?? path, items, { query: { ...filters, ...query } });
      const listed = await list(api.isUnfiltered ? undefined : byName(given));
      if (listed.some((item) => item[key] === given)) return given;
      const named = listed.filter(({ name }) => name === given);
      const ids = named.map((item) => String(item[key]));
      if (ids[0] !== undefined && ids.length === 1) {
        if (wholeItemsAt) await cloud.once(questionAbout(api, ids[0]), async () => named[0]);
        return ids[0];
      }
      if (ids.length > 1) {
        throw new LookupFailed(
          `The cloud "${cloud.name}" has more than one ${api.noun} called "${given}".`,
          `Use one of the ids: ${ids.slice(0, MAX_LISTED).join(', ')}${ids.length > MAX_LISTED ? ', …' : '.'}`,
          ids,
        );
      }
      const names = new Set((await list()).flatMap(({ name }) => (name ? [String(name)] : [])));
      throw notFound(cloud, api.noun, given, [...names]);
    },
  };
}
