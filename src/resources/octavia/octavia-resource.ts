// What a load balancer and its parts share, on top of the REST helper.
import { type Context, type Document, type Infer, type Props, prop, type ResourceType } from '../../plugin/index.js';
import { type RestType, restResource } from '../shared/rest-resource.js';
import { loadBalancers } from './api.js';
import { balancerOf, inTurn } from './turns.js';

export const name = prop.string('Display name.').updatable();
export const description = prop.string('What it is for.').updatable();
export const adminStateUp = prop.boolean('Whether it is in service.').default(true).updatable();
export const tenantId = prop.string('The project that owns it.').sentAs('project_id');
export const portNumber = (about: string): ReturnType<typeof prop.integer> =>
  prop.integer(about).range({ min: 1, max: 65535 });

/** Octavia resets a field on null. Empty text or an empty map is invalid in most. */
function withNulls(fields: Document): Document {
  const isBlank = (value: unknown): boolean => ['""', '{}'].includes(JSON.stringify(value));
  return Object.fromEntries(Object.entries(fields).map(([field, value]) => [field, isBlank(value) ? null : value]));
}

interface OctaviaType<S extends Props> extends RestType<S> {
  /** Ends each create, update and delete of a part, in its load balancer's turn. */
  afterChange?(context: Context<Infer<S>>, balancer: string): Promise<void>;
}

export function octaviaResource<S extends Props>({ afterChange, ...declared }: OctaviaType<S>): ResourceType<S> {
  const base = restResource<S>({
    adjust: (fields, _context, update) => (update ? withNulls(fields) : fields),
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
