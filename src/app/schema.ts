// Short ways to write the JSON schemas from which types derive. api/validation.ts checks values against them.
// Only TypeBox's types are used, since every command would otherwise load its code.
import type { Static, TArray, TImmutable, TObject, TOptional, TProperties, TSchema, TUnsafe } from 'typebox';
import type { Json } from '../template/index.js';

export type { Static };
export type Schema = TSchema;

/** A schema whose type TypeBox cannot work out, with that type stated. */
export const typed = <T>(schema: Schema = {}): TUnsafe<T> => schema as TUnsafe<T>;

export const text = (description?: string): TUnsafe<string> => typed({ type: 'string', description });
export const flag = (description?: string): TUnsafe<boolean> => typed({ type: 'boolean', description });
export const anything = (description?: string): TUnsafe<Json> => typed({ description });
export const oneOf = <const Word extends string | true>(...words: readonly Word[]): TUnsafe<Word> =>
  typed({ enum: words });
export const whole = (minimum = 0, maximum = Number.MAX_SAFE_INTEGER): TUnsafe<number> =>
  typed({ type: 'integer', minimum, maximum });

export const listOf = <Item extends Schema>(items: Item): TImmutable<TArray<Item>> =>
  ({ type: 'array', items }) as TImmutable<TArray<Item>>;

export const mapOf = <Member extends Schema>(members: Member): TUnsafe<Readonly<Record<string, Static<Member>>>> =>
  typed({ type: 'object', additionalProperties: members });

export const orNull = <S extends Schema>(schema: S): TUnsafe<Static<S> | null> =>
  typed({ ...schema, type: [(schema as { type?: unknown }).type, 'null'].flat() });

/** The same schema with more keywords, such as a pattern, which leave its type as it is. */
export const refined = <S extends Schema>(schema: S, keywords: object): S => ({ ...schema, ...keywords });

export type ObjectOf<Members extends TProperties, Required> = TObject<{
  [Name in keyof Members]: Name extends Required ? Members[Name] : TOptional<Members[Name]>;
}>;

/** An object whose members are optional unless they are named. It may have other members too. */
export function object<Members extends TProperties, Required extends keyof Members & string = never>(
  members: Members,
  ...required: Required[]
): ObjectOf<Members, NoInfer<Required>> {
  return { type: 'object', required, properties: members } as unknown as ObjectOf<Members, Required>;
}

/** As `object`, but with no other members. */
export function exactly<Members extends TProperties, Required extends keyof Members & string = never>(
  members: Members,
  ...required: Required[]
): ObjectOf<Members, NoInfer<Required>> {
  return refined(object(members, ...required), { additionalProperties: false });
}

export const wrapped = (name: string, schema: Schema): Schema => object({ [name]: schema }, name);

export const TEXTS = listOf(text());
export const ANY_LIST = listOf(anything());
export const ANY_MAP = mapOf(anything());
