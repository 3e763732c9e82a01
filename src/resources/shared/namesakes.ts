import { CloudError, type Context, type Handlers, type ReadContext } from '../../plugin/index.js';
import { AS_MADE, lookAlikes, onlyId } from './identity.js';

type Named = { readonly name: string | undefined };

interface UnmarkableThing<P> {
  readonly noun: string;
  /** The ids of all that have this name. */
  idsNamed(context: ReadContext<P>, name: string): Promise<string[]>;
  /** Makes it, and gives its id. */
  send(context: Context<P>, name: string): Promise<string>;
}

/**
 * Handlers for a thing that has no field for a marker and cannot be renamed. A default name proves whose it is.
 * With a name of the user's nothing does, so what appeared during an interrupted call is named, not taken over.
 */
export function byNamesakes<P extends Named>(
  thing: UnmarkableThing<P>,
): Required<Pick<Handlers<P>, 'claims' | 'find' | 'create' | 'handover'>> {
  return {
    // An unfinished one must be cleared up first, or it would take its successor for a look-alike.
    claims: ({ properties: { name }, data }) => (name && !data.wasMade ? [`${thing.noun} ${name}`] : []),
    handover: AS_MADE,
    async find(context) {
      const { name } = context.properties;
      if (!name) return onlyId((await thing.idsNamed(context, context.defaultName())).map((id) => ({ id })));
      if (!context.data.namesakes) return undefined;
      const earlier = new Set(context.data.namesakes as string[]);
      const candidates = (await thing.idsNamed(context, name)).filter((id) => !earlier.has(id));
      if (candidates.length > 0) throw lookAlikes(candidates);
      return undefined;
    },
    async create(context) {
      if (context.physicalId !== undefined) return;
      const { name } = context.properties;
      if (name) await context.record({ data: { namesakes: await thing.idsNamed(context, name) } });
      try {
        const physicalId = await thing.send(context, name || context.defaultName());
        await context.record({ physicalId, data: { namesakes: undefined, wasMade: true } });
      } catch (error) {
        if (error instanceof CloudError && error.status < 500) await context.record({ data: { namesakes: undefined } });
        throw error;
      }
    },
  };
}
