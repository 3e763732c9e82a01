// Where a create's marker rides, for items that a description cannot mark or a list cannot filter by one.
import type { Context, Document, Query, ReadContext } from '../../plugin/index.js';
import { markOf, onlyId } from './identity.js';
import type { RestApi, RestItem } from './rest-item.js';

export interface Marking<P> {
  mark(fields: Document, context: ReadContext<P>): Document;
  /** The item that was made with these marks, if any. */
  look(context: ReadContext<P>, api: RestApi): Promise<Document | undefined>;
}

/** The one listed item that passes the test, if any. */
export async function onlyListed(
  { cloud }: ReadContext<unknown>,
  { service, collection, isUnfiltered }: RestApi,
  query: Query,
  test: (item: Document) => boolean,
): Promise<Document | undefined> {
  const listed = await cloud
    .service(service)
    .list(collection.listPath ?? collection.path, collection.items, { query: isUnfiltered ? {} : query });
  const matches = listed.filter(test);
  return onlyId(matches) === undefined ? undefined : matches[0];
}

/** In the description. `narrow` gives filters that the service does have. */
export function inDescription<P>(narrow: (context: ReadContext<P>) => Query): Marking<P> {
  return {
    mark: (fields, context) => ({ ...fields, description: markOf(context) }),
    look: (context, api) => onlyListed(context, api, narrow(context), (item) => item.description === markOf(context)),
  };
}

/** The item is made under its default name. If the template may name it, `rename` is the setter of `name`. */
export const underDefaultName: Marking<unknown> = {
  mark: (fields, context) => ({ ...fields, name: context.defaultName() }),
  look: (context, api) =>
    onlyListed(context, api, { name: context.defaultName() }, ({ name }) => name === context.defaultName()),
};

export function rename(
  field = 'name',
): (context: Context<{ name: string | undefined }>, item: RestItem) => Promise<void> {
  return async (context, item) => {
    await item.change(context, { [field]: context.properties.name || context.defaultName() });
  };
}

/** The `drift` of a type whose `name` has that setter. */
export function withNameDrift(
  found: Document,
  { properties }: ReadContext<{ name: string | undefined }>,
  { name }: Document,
): Document {
  return properties.name && properties.name !== name ? { ...found, name } : found;
}
