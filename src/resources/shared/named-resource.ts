// A type whose objects its properties name, such as a database in an instance, so that there can be only one of each.
import type { Context, Document, Infer, KeyContext, Props, ReadContext, ResourceType } from '../../plugin/index.js';
import { type Effects, effectHandlers } from './effects.js';
import { byUniqueKey } from './identity.js';

interface NamedType<S extends Props> extends ResourceType<S> {
  /** What an object is called in messages. */
  readonly noun: string;
  readonly effects: Effects<NoInfer<keyof S & string>>;
  /** The physical id, from the properties that name the object. */
  idOf(properties: Infer<S>): string;
  /** The object, whoever made it. `undefined` also if what it belongs to is gone. */
  read(context: ReadContext<Infer<S>>): Promise<Document | undefined>;
  make(context: Context<Infer<S>>): Promise<unknown>;
  /** Waits until what `make` has begun is done. */
  settle?(context: Context<Infer<S>>): Promise<unknown>;
  /** Runs only while the object exists. */
  remove(context: Context<Infer<S>>): Promise<unknown>;
  /** The properties that were changed by hand. */
  drift?(context: ReadContext<Infer<S>>, document: Document): Document;
}

/** The key under which the engine knows such an object. */
export const namedKey = (noun: string, physicalId: string): string => `${noun} ${physicalId}`;

export function namedResource<S extends Props>(declared: NamedType<S>): ResourceType<S> {
  const { noun, effects, idOf, make, settle, remove, drift, ...type } = declared;
  const keyOf = ({ properties }: KeyContext<Infer<S>>): string => namedKey(noun, idOf(properties));
  const made = byUniqueKey<Infer<S>>({
    describe: (properties) => `The ${noun} ${idOf(properties)}`,
    look: async (context) => (await type.read(context)) && idOf(context.properties),
    send: (context) => make(context).then(() => idOf(context.properties)),
  });
  return {
    ...effectHandlers(effects),
    claims: (state) => [{ key: keyOf(state), what: `the same ${noun}` }],
    footprint: (state) => ({ is: keyOf(state) }),
    find: made.find,
    async create(context) {
      // A resource that has listed the object among its properties hands it over as it is.
      const isHeld = context.physicalId === undefined && context.holdersOf(keyOf(context)).length > 0;
      if (isHeld && (await type.read(context))) await context.record({ physicalId: idOf(context.properties) });
      await made.create(context);
      await settle?.(context);
    },
    async observe(context) {
      const document = await type.read(context);
      return document && (drift?.(context, document) ?? {});
    },
    async delete(context) {
      if (context.physicalId !== undefined && (await type.read(context))) await remove(context);
    },
    ...type,
  };
}
