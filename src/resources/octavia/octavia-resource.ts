// What a load balancer and its parts share, on top of the REST helper.
import { type Context, type Document, type Infer, type Props, prop, type ResourceType } from '../../plugin/index.js';
import { type RestType, restResource, type Update } from '../shared/rest-resource.js';
import { loadBalancers } from './api.js';
import { balancerOf, inTurn } from './turns.js';

export const name = prop.string('Display name.').updatable();
export const description = prop.string('What it is for.').updatable();
export const adminStateUp = prop.boolean('Whether it is in service.').default(true).updatable();
export const tenantId = prop.string('The project that owns it.').sentAs('project_id');
export const tags = prop.list('Tags.').updatable();
export const portNumber = (about: string): ReturnType<typeof prop.integer> =>
  prop.integer(about).range({ min: 1, max: 65535 });

/** Octavia resets a field on null. Empty text or an empty map is invalid in most. */
function withNulls(fields: Document, properties: Document, { changed }: Update<Document>): Document {
  const isBlank = (value: unknown): boolean => ['""', '{}'].includes(JSON.stringify(value));
  const dropped = [...changed].filter((name) => name in USUAL && properties[name] === undefined);
  return Object.fromEntries([
    ...dropped.map((name) => [name, null]),
    ...Object.entries(fields).map(([field, value]) => [field, isBlank(value) ? null : value]),
  ]);
}

/** What Octavia chooses, unless its operator says otherwise, for numbers and switches that have no default here. */
const USUAL: Document = {
  timeout_client_data: 50_000,
  timeout_member_connect: 5000,
  timeout_member_data: 50_000,
  timeout_tcp_inspect: 0,
  max_retries_down: 3,
  redirect_http_code: 302,
  backup: false,
};

/** For `listed.read`: drops what goes without saying. */
export const withoutUsual = (item: Document): Document =>
  Object.fromEntries(Object.keys(USUAL).flatMap((name) => (item[name] === USUAL[name] ? [[name, undefined]] : [])));

/** The id in a list such as a listener's `loadbalancers`. */
export const firstId = (references: unknown): unknown => (references as Document[] | undefined)?.[0]?.id;

/** For `listed.refine`: tells of the fields that are set, and that no property stands for. */
export function unsaid(item: Document, ...fields: string[]): { notices: string[] } {
  const set = fields.filter((field) => item[field] && item[field] !== 'NONE');
  return { notices: set.map((field) => `a template cannot set its ${field}, so a copy or a replacement lacks that.`) };
}

interface OctaviaType<S extends Props> extends RestType<S> {
  /** Ends each create, update and delete of a part, in its load balancer's turn. */
  afterChange?(context: Context<Infer<S>>, balancer: string): Promise<void>;
}

export function octaviaResource<S extends Props>({ afterChange, ...declared }: OctaviaType<S>): ResourceType<S> {
  const base = restResource<S>({
    adjust: (fields, { properties }, update) =>
      update ? withNulls(fields, properties, update as Update<Document>) : fields,
    ...declared,
  });
  if (declared.api === loadBalancers) {
    return {
      ...base,
      update: (context, change) => inTurn(context, String(context.physicalId), () => base.update(context, change)),
    };
  }

  async function inBalancersTurn(context: Context<Infer<S>>, change: () => Promise<void>): Promise<void> {
    const balancer = await balancerOf(context.cloud, context.properties as Document);
    if (balancer === undefined) return change();
    return inTurn(context, balancer, () => change().then(() => afterChange?.(context, balancer)));
  }
  return {
    ...base,
    create: (context) => inBalancersTurn(context, () => base.create(context)),
    update: (context, change) => inBalancersTurn(context, () => base.update(context, change)),
    async delete(context) {
      if (context.physicalId !== undefined) await inBalancersTurn(context, () => base.delete(context));
    },
  };
}
