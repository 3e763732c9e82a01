// A REST type whose items can carry no marker, but have fields that the cloud allows only once.
import type { Document, Infer, Props, Query, ReadContext } from '../../plugin/index.js';
import { covers } from './fields.js';
import { byUniqueKey, idOf } from './identity.js';
import { type Marking, onlyListed } from './markings.js';
import { type RestType, restResource } from './rest-resource.js';

interface UniqueType<S extends Props> extends RestType<S> {
  /** Those fields, as the resource's item has them. */
  key(context: ReadContext<Infer<S>>): Document | Promise<Document>;
  /** Filters for the list in which to look. */
  narrow?(key: Document): Query;
}

export function uniqueResource<S extends Props>({
  key,
  narrow,
  ...declared
}: UniqueType<S>): ReturnType<typeof restResource<S>> {
  const marking: Marking<Infer<S>> = {
    mark: (fields) => fields,
    async look(context, api) {
      const fields = await key(context);
      return onlyListed(context, api, narrow?.(fields) ?? {}, (item) => covers(item, fields));
    },
  };
  const whole = restResource<S>({ ...declared, marking });
  const unsent = [...(declared.unsent ?? []), ...Object.keys(declared.setters ?? {})];
  const bare = restResource<S>({ ...declared, marking, unsent, setters: undefined });
  const { find, create } = byUniqueKey<Infer<S>>({
    describe: ({ name }) => (name ? `The ${declared.api.noun} "${name}"` : `The same ${declared.api.noun}`),
    look: async (context) => (await bare.find?.(context))?.toString(),
    send: (context) => bare.create(context).then(() => idOf(context)),
  });
  return {
    ...whole,
    find,
    async create(context) {
      await create(context);
      if (declared.setters) await whole.create(context);
    },
  };
}
