// A resource type whose resources are the items of a REST collection.
import type { Change, Context, Document, Infer, Props, ReadContext, ResourceType } from '../../plugin/index.js';
import { ADMIN_STATE, type Effects, effectHandlers } from './effects.js';
import { changedFieldsOf, fieldsOf } from './fields.js';
import { idOf, markOf, onlyId } from './identity.js';
import { type Listed, restInventory } from './inventory.js';
import type { Marking } from './markings.js';
import { driftedFields } from './observed.js';
import { makeOnce, whenAllowed } from './patience.js';
import { outlookOf, type RestApi, RestItem, unwrapItem, wrap } from './rest-item.js';
import { withSecrets } from './secrets.js';

export interface Update<P> extends Change<P> {
  /** The cloud's document before the update. */
  readonly current: Document;
}

export interface RestType<S extends Props> extends ResourceType<S> {
  readonly api: RestApi;
  /** What its deletion and its updates cost. Turning `admin_state_up` off interrupts, unless this says otherwise. */
  readonly effects?: Effects<NoInfer<keyof S & string>>;
  /** Properties that are not fields of the item. */
  readonly unsent?: readonly (keyof S & string)[];
  /** Properties that take calls of their own. A setter runs if its property is set at first, and when it changes. */
  readonly setters?: {
    readonly [K in keyof S]?: (context: Context<Infer<S>>, item: RestItem, previous?: Infer<S>) => Promise<void>;
  };
  /** Properties that cannot change in place here, but can by hand. Their drift is repaired by a replacement. */
  readonly alsoCompared?: readonly (keyof S & string)[];
  /** Corrects the drift that the fields show, and adds that of the properties that are not plain fields. */
  drift?(found: Document, context: ReadContext<Infer<S>>, document: Document): Document | Promise<Document>;
  /** Reshapes the fields of a call, where the schema cannot. `update` is absent in a create. */
  adjust?(fields: Document, context: Context<Infer<S>>, update?: Update<Infer<S>>): Document | Promise<Document>;
  /** Members of a create's body that stand beside the item. */
  envelope?(properties: Infer<S>): Document;
  /** Lists cannot be filtered by description, so a marked item is looked for by its name. */
  readonly foundByName?: boolean;
  /** Another way to mark an item and to look for it. */
  readonly marking?: Marking<Infer<S>>;
  /** The collection's path, where it lies under another item. */
  pathOf?(properties: Infer<S>): string;
  readonly listed?: Listed;
}

const isEmpty = (value: unknown): boolean => value === undefined || (Array.isArray(value) && value.length === 0);

/**
 * Supplies the handlers, which the declaration may override. A default name tells what a call made. An item with
 * another name is marked in its description, which is put right afterwards if it is the template's to set.
 */
export function restResource<S extends Props>(
  declared: RestType<S>,
): ResourceType<S> & Required<Pick<ResourceType<S>, 'create' | 'update' | 'delete' | 'read' | 'observe'>> {
  type P = Infer<S>;
  const {
    api,
    unsent = [],
    setters,
    adjust = (fields) => fields,
    alsoCompared,
    drift,
    effects,
    envelope,
    foundByName,
    listed,
    marking,
    pathOf,
    ...type
  } = declared;
  const { collection } = api;
  const props = type.properties;
  const secretFields = Object.entries(props).flatMap(([name, { schema }]) =>
    schema.secret ? (schema.sentAs ?? name) : [],
  );
  const isField = (name: string): boolean => !unsent.includes(name) && !setters?.[name];
  const apiOf = ({ properties }: ReadContext<P>): RestApi =>
    pathOf ? { ...api, collection: { ...collection, path: pathOf(properties) } } : api;
  const itemOf = (context: ReadContext<P>): RestItem => new RestItem(apiOf(context), context.cloud, idOf(context));

  async function look(context: ReadContext<P>): Promise<Document | undefined> {
    if (marking) return marking.look(context, apiOf(context));
    const [name, mark] = [context.defaultName(), markOf(context)];
    const queries = foundByName
      ? [{ name: String(context.properties.name || name) }]
      : [{ description: mark }, ...('name' in props ? [{ name }] : [])];
    const service = context.cloud.service(api.service);
    const path = collection.listPath ?? apiOf(context).collection.path;
    const lists = await Promise.all(
      (api.isUnfiltered ? [{}] : queries).map((query) => service.list(path, collection.items, { query })),
    );
    const matches = lists.flat().filter((item) => item.name === name || item.description === mark);
    return onlyId(matches) === undefined ? undefined : matches[0];
  }

  function named(context: ReadContext<P>, fields: Document): Document {
    return 'name' in props && !context.properties.name ? { ...fields, name: context.defaultName() } : fields;
  }

  async function post(context: Context<P>, fields: Document): Promise<Document> {
    const described = fields.name === context.defaultName() ? fields : { ...fields, description: markOf(context) };
    const body = {
      ...wrap(collection, marking?.mark(fields, context) ?? described),
      ...envelope?.(context.properties),
    };
    const send = (): Promise<Document> => context.cloud.service(api.service).post(apiOf(context).collection.path, body);
    return makeOnce(
      context,
      async () => unwrapItem(collection, await whenAllowed(context, outlookOf(api, 'create'), send)),
      () => look(context),
    );
  }

  /** The fields that take the marker out of a description that belongs to the template. */
  function unmarking(context: Context<P>, document: Document, description: unknown): Document {
    const isTemplates = 'description' in props || description !== undefined;
    return isTemplates && document.description === markOf(context) ? { description: description ?? '' } : {};
  }

  async function apply(
    context: Context<P>,
    fields: Document,
    isDue: (property: string) => boolean,
    previous?: P,
  ): Promise<void> {
    const item = itemOf(context);
    if (Object.keys(fields).length > 0) await item.ready(context, await item.change(context, fields));
    for (const [name, set] of Object.entries(setters ?? {})) if (isDue(name)) await set?.(context, item, previous);
  }

  return {
    service: api.service,
    ...effectHandlers({ ...effects, update: { ...('admin_state_up' in props && ADMIN_STATE), ...effects?.update } }),
    ...(listed && { inventory: restInventory(declared, listed) }),
    find: async (context) => (await look(context))?.id as string | undefined,
    read: async (context) => withSecrets(await itemOf(context).read(), (field) => secretFields.includes(field)),

    async create(context) {
      const fields = await adjust(named(context, fieldsOf(props, context.properties, isField)), context);
      const made = context.physicalId === undefined ? await post(context, fields) : undefined;
      if (made) await context.record({ physicalId: String(made.id) });
      const document = await itemOf(context).ready(context, made);
      const isSet = (name: string): boolean => !isEmpty(context.properties[name]);
      await apply(context, unmarking(context, document, fields.description), isSet);
    },

    async update(context, change) {
      const current = await itemOf(context).idle(context);
      const isChanged = (name: string): boolean => change.changed.has(name);
      const fields = {
        ...unmarking(context, current, context.properties.description),
        ...changedFieldsOf(props, context.properties, (name) => isField(name) && isChanged(name)),
      };
      const update = { ...change, current };
      await apply(
        context,
        await adjust(isChanged('name') ? named(context, fields) : fields, context, update),
        isChanged,
        change.previous,
      );
    },

    async observe(context) {
      const document = await (type.read ? type.read(context) : itemOf(context).read());
      if (!document) return undefined;
      const found = driftedFields(props, context.properties, document, isField, alsoCompared);
      return drift ? drift(found, context, document) : found;
    },

    async delete(context) {
      if (context.physicalId !== undefined) await itemOf(context).delete(context);
    },

    usable: async (context) => context.physicalId !== undefined && itemOf(context).isUsable(),

    async verify(context) {
      const item = itemOf(context);
      const document = await item.get();
      if (item.is('failed', document)) throw await item.failure(document);
    },

    ...type,
  };
}
