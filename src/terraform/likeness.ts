// Finds what the members of a group have in common.
import { isDeepStrictEqual } from 'node:util';
import { isPlainMap, leavesOf } from './draft.js';

/** A call of a template function. Unlike a plain map, it is never taken apart. */
export class Call {
  constructor(
    readonly name: string,
    readonly argument: unknown,
  ) {}

  toJSON(): object {
    return { [this.name]: this.argument };
  }
}

export const UNLIKE = Symbol('unlike');

type Values = Readonly<Record<string, unknown>>;
type Path = readonly (string | number)[];

const keysOf = (value: unknown): string =>
  Array.isArray(value) || isPlainMap(value) ? JSON.stringify([Array.isArray(value), Object.keys(value).sort()]) : '';

/** One value that stands for all of these. Where they differ, `stand` gives what to put there, or UNLIKE. */
export function unify(
  values: readonly unknown[],
  stand: (differing: readonly unknown[], path: Path) => unknown,
  path: Path = [],
): unknown {
  const [first] = values;
  if (values.every((value) => isDeepStrictEqual(value, first))) return first;
  if (!keysOf(first) || values.some((value) => keysOf(value) !== keysOf(first))) return stand(values, path);
  const members = Object.keys(first as object).map((key) => {
    const inner = values.map((value) => (value as Values)[key]);
    return [key, unify(inner, stand, [...path, Array.isArray(first) ? Number(key) : key])] as const;
  });
  if (members.some(([, member]) => member === UNLIKE)) return UNLIKE;
  return Array.isArray(first) ? members.map(([, member]) => member) : Object.fromEntries(members);
}

export const isConstant = (value: unknown): boolean =>
  value !== undefined && value !== null && !leavesOf(value).some((leaf) => leaf instanceof Call);

/** A text that gives each member's own once its key is put in place of the variable. */
function patternOf(texts: readonly unknown[], keys: readonly string[], variable: string): unknown {
  const [[text], [key = '']] = [texts, keys];
  if (typeof text !== 'string') return UNLIKE;
  const parts = text.split(key);
  const withOne = parts
    .slice(1)
    .map((_, at) => parts.slice(0, at + 1).join(key) + variable + parts.slice(at + 1).join(key));
  const fits = (pattern: string): boolean => keys.every((each, at) => pattern.split(variable).join(each) === texts[at]);
  return [parts.join(variable), ...withOne].find(fits) ?? UNLIKE;
}

/** The properties that serve for all members, and those that each keeps. */
function split(members: ReadonlyMap<string, Values>, variable: string): { shared: Values; own: [string, Values][] } {
  const [keys, all] = [[...members.keys()], [...members.values()]];
  const shared = Object.keys(all[0] ?? {}).flatMap((name) => {
    const values = all.map((properties) => properties[name]);
    // A variable that is there already is that of a group further in.
    const common = JSON.stringify(values).includes(variable)
      ? UNLIKE
      : unify(values, (texts) => patternOf(texts, keys, variable));
    return common === UNLIKE ? [] : [[name, common] as const];
  });
  const isOwn = ([name]: [string, unknown]): boolean => !shared.some(([other]) => other === name);
  return {
    shared: Object.fromEntries(shared),
    own: Array.from(members, ([key, properties]) => [
      key,
      Object.fromEntries(Object.entries(properties).filter(isOwn)),
    ]),
  };
}

/** The texts that stand for a member's number and for its key. */
export interface Variables {
  readonly index: string;
  readonly key: string;
}

/** A group also replaces its variable in what a reference gives, so no text of the deployment may hold one. */
export function variablesFor(texts: string): Variables {
  const unused = (word: string): string => (texts.includes(`%${word}%`) ? unused(`own_${word}`) : `%${word}%`);
  return { index: unused('index'), key: unused('key') };
}

/** A group of these members. It is one by count if nothing but their numbers tells them apart. */
export function groupOf(
  type: string,
  members: ReadonlyMap<string, Values>,
  isCounted: boolean,
  { index, key }: Variables,
): { type: string; properties: Values } {
  const definition = (properties: Values): Values => ({
    type,
    ...(Object.keys(properties).length > 0 && { properties }),
  });
  const isNumbered = isCounted && [...members.keys()].every((each, at) => each === String(at));
  const counted = isNumbered ? split(members, index) : undefined;
  if (counted?.own.every(([, own]) => Object.keys(own).length === 0)) {
    const properties = {
      count: members.size,
      ...(index !== '%index%' && { index_var: index }),
      resource_def: definition(counted.shared),
    };
    return { type: 'OS::Heat::ResourceGroup', properties };
  }
  const { shared, own } = split(members, key);
  return {
    type: 'Convect::KeyedGroup',
    properties: {
      ...(key !== '%key%' && { key_var: key }),
      resource_def: definition(shared),
      members: Object.fromEntries(own),
    },
  };
}
