// A project's quotas in one service: reading them for a plan, and the type that sets them.
import {
  type Cloud,
  type Context,
  type Document,
  type Prop,
  type Props,
  prop,
  type Quotas,
  type ReadContext,
  type ResourceType,
  segment,
  unlessGone,
} from '../../plugin/index.js';
import { driftedFields } from './observed.js';

/** `keys` goes from Convect's name for each quota to what `fetch`'s result takes to find it. */
export function quotasOf<K>(
  service: string,
  keys: Readonly<Record<string, K>>,
  fetch: (cloud: Cloud) => Promise<(key: K) => { limit?: number; used?: number } | undefined>,
): Quotas {
  return {
    service,
    names: Object.keys(keys),
    async read(cloud) {
      const quotaOf = await fetch(cloud);
      const limited = Object.entries(keys).flatMap(([name, key]) => {
        const { limit = -1, used = 0 } = quotaOf(key) ?? {};
        return limit < 0 ? [] : [[name, { limit, used }]];
      });
      return Object.fromEntries(limited);
    },
  };
}

export type Limits = { limits: { absolute: Record<string, number> } };

export const limitsOf = (cloud: Cloud, service: string): Promise<Limits> =>
  cloud.once(`${service} limits`, () => cloud.service(service).get<Limits>('/limits'));

/** From `/limits`, as Nova and Cinder have it. */
export function absoluteLimits(
  service: string,
  keys: Readonly<Record<string, readonly [max: string, used: string]>>,
): Quotas {
  return quotasOf(service, keys, async (cloud) => {
    const { limits } = await limitsOf(cloud, service);
    return ([max, used]) => ({ limit: limits.absolute[max], used: limits.absolute[used] });
  });
}

export const limit = (what: string): Prop<number | undefined> =>
  prop.integer(`The most ${what}, or -1 for any number.`).range({ min: -1 }).updatable();

interface QuotaType {
  readonly type: string;
  readonly description: string;
  readonly service: string;
  readonly path: string;
  /** The member that wraps the limits. */
  readonly item: string;
  /** The last part of the path of the defaults. */
  readonly defaults: string;
  readonly limits: Props;
  /** The highest microversion that has all of these limits. */
  microversionFor?(names: readonly string[]): string | undefined;
}

export function quotaResource({ path, item, defaults, limits, microversionFor, ...type }: QuotaType): ResourceType {
  const names = Object.keys(limits);
  const properties = { project: prop.idOf('keystone.project', 'The project to limit.').required(), ...limits };
  const pathOf = (context: ReadContext<Document>): string => `${path}/${segment(String(context.properties.project))}`;
  const givenOf = (context: ReadContext<Document>): string[] =>
    names.filter((name) => context.properties[name] !== undefined);

  async function get(context: ReadContext<Document>, about: readonly string[], suffix = ''): Promise<Document> {
    const options = { microversion: microversionFor?.(about) };
    return (await context.cloud.service(type.service).get(pathOf(context) + suffix, options))[item] as Document;
  }

  /** A limit that was dropped goes back to the cloud's default. */
  async function set(context: Context<Document>, due: readonly string[]): Promise<void> {
    const given = context.properties;
    const usual = due.some((name) => given[name] === undefined) ? await get(context, due, `/${defaults}`) : {};
    const body = { [item]: Object.fromEntries(due.map((name) => [name, given[name] ?? usual[name]])) };
    await context.cloud.service(type.service).put(pathOf(context), body, { microversion: microversionFor?.(due) });
  }

  return {
    ...type,
    properties,
    check({ properties: given, report }) {
      if (names.every((name) => given[name] === undefined)) report.error([], `Set one or more of ${names.join(', ')}.`);
    },
    claims: ({ properties: { project } }) => [`${type.service} quota of ${project}`],
    usable: async () => true,
    create: (context) => set(context, givenOf(context)),
    update: (context, { changed }) => set(context, [...changed]),
    async delete(context) {
      if (context.physicalId !== undefined)
        await unlessGone(context.cloud.service(type.service).delete(pathOf(context)));
    },
    read: (context) => get(context, givenOf(context)),
    observe: async (context) =>
      driftedFields(limits, context.properties, await get(context, givenOf(context)), () => true),
  };
}
