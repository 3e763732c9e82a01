// What Barbican's types share. Nothing in Barbican can be changed, so the only drift is a deletion.
import {
  type Context,
  type Document,
  type Infer,
  type Prop,
  type Props,
  prop,
  type ReadContext,
  type ResourceType,
} from '../../plugin/index.js';
import { idOf, isFoundBy } from '../shared/identity.js';
import { byNamesakes } from '../shared/namesakes.js';
import { RestItem } from '../shared/rest-item.js';
import { barbicanApi, idIn, type Kind, referencesNamed, remove, SERVICE, show, store } from './api.js';
import { barbicanInventory, type Reading } from './inventory.js';

export const name = prop.string('Display name.');

export const keyProperties = {
  expiration: prop.string('When the secret expires, in ISO 8601.').constraint('expiration'),
  algorithm: prop.string("The key's algorithm, such as aes or rsa."),
  bit_length: prop.integer("The key's length in bits."),
  mode: prop.string("The algorithm's mode, such as cbc."),
};

export async function untilActive(context: Context<unknown>, kind: Kind): Promise<void> {
  await new RestItem(barbicanApi(kind), context.cloud, idIn(idOf(context))).ready(context);
}

type NamedProps = Props & { name: Prop<string | undefined> };

interface BarbicanType<S extends NamedProps> extends ResourceType<S> {
  readonly kind: Kind;
  readonly listed: Reading;
  /** What to store, but for the name. */
  body(properties: Infer<S>): Document;
}

export function barbicanResource<S extends NamedProps>({
  kind,
  body,
  listed,
  ...declared
}: BarbicanType<S>): ResourceType<S> {
  const made = byNamesakes<Infer<S>>({
    noun: kind,
    idsNamed: ({ cloud }, given) => referencesNamed(cloud, kind, given),
    send: ({ cloud, properties }, given) => store(cloud, kind, { ...body(properties), name: given }),
  });
  const read = (context: ReadContext<unknown>): Promise<Document | undefined> =>
    show(context.cloud, kind, idOf(context));
  return {
    service: SERVICE,
    inventory: barbicanInventory(declared, kind, listed),
    ...made,
    async create(context) {
      await made.create(context);
      await untilActive(context, kind);
    },
    read,
    isWhole: isFoundBy(read),
    async delete({ cloud, physicalId }) {
      if (physicalId !== undefined) await remove(cloud, kind, physicalId);
    },
    ...declared,
  };
}
