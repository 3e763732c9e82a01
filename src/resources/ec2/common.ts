// What the AWS types have in common.
import { type Prop, prop } from '../../plugin/index.js';

export type Pair = { readonly Key: string; readonly Value: string };

export const pairs = (description: string): Prop<Pair[] | undefined> =>
  prop.list(
    description,
    prop.object('A key and its value.', {
      Key: prop.string('The key.').required(),
      Value: prop.string('The value.').required(),
    }),
  );

export const asMap = (given: readonly Pair[] = []): Record<string, string> =>
  Object.fromEntries(given.map(({ Key, Value }) => [Key, Value]));

export const neutronTags = pairs('Each becomes a tag KEY=VALUE.');

export const asTags = ({ Tags }: { readonly Tags?: readonly Pair[] }): string[] | undefined =>
  Tags?.map(({ Key, Value }) => `${Key}=${Value}`);

/** For a property that OpenStack has nothing for. Using it gives a warning. */
export const ignored = <T>(declare: (description: string) => Prop<T>): Prop<T> =>
  declare('Has no effect.').deprecated('It has no effect in OpenStack, so leave it out.');
