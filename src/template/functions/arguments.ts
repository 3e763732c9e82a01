// What functions share: checks of their arguments, and the passing on of marks.
import { Fault, wrongKind } from '../diagnostics/fault.js';
import { suggest } from '../diagnostics/suggest.js';
import {
  hasSecret,
  hasUnknown,
  isMap,
  mapMembers,
  reveal,
  Secret,
  secret,
  UNKNOWN,
  unwrap,
  type Value,
  type ValueMap,
} from '../values/value.js';

type Check = (argument: Value) => void;

export function listOf(form: string, min: number, max = min): Check {
  return (argument) => {
    if (!Array.isArray(argument) || argument.length < min || argument.length > max) {
      throw new Fault(`the argument must be a list of the form ${form}`);
    }
  };
}

/** Without `optional`, other keys are ignored. */
export function mapOf(required: readonly string[], optional?: readonly string[]): Check {
  return (argument) => {
    if (!isMap(argument)) throw wrongKind('the argument', 'a map', argument);
    const known = [...required, ...(optional ?? [])];
    const stray = [...argument.keys()].find((key) => !known.includes(key));
    const suggestion = stray === undefined ? undefined : suggest(stray, known);
    const missing = required.find((key) => !argument.has(key));
    if (missing !== undefined) throw new Fault(`the argument needs the key "${missing}"`, suggestion);
    if (stray !== undefined && optional) throw new Fault((quote) => `unknown key ${quote(stray)}`, suggestion);
  };
}

/** Moves a secret mark from a list or a map to its members. */
function opened(value: Value): Value {
  return value instanceof Secret ? mapMembers(unwrap(value), secret) : value;
}

export function asList(value: Value | undefined, what = 'the argument'): Value[] {
  const list = opened(value ?? null);
  if (!Array.isArray(list)) throw wrongKind(what, 'a list', list);
  return list;
}

export function asMap(value: Value | undefined, what = 'the argument'): ValueMap {
  const map = opened(value ?? null);
  if (!isMap(map)) throw wrongKind(what, 'a map', map);
  return map;
}

export function asText(value: Value | undefined, what: string): string {
  const text = unwrap(value ?? null);
  if (typeof text !== 'string') throw wrongKind(what, 'a string', text);
  return text;
}

export const isNull = (value: Value | undefined): boolean => unwrap(value ?? null) === null;

export const secretIf = (hidden: boolean, value: Value): Value => (hidden ? secret(value) : value);

/** For a function whose result depends on all of its argument: any unknown or secret part makes it so. */
export function whole<Rest extends unknown[]>(
  apply: (argument: Value, ...rest: Rest) => Value,
): (argument: Value, ...rest: Rest) => Value {
  return (argument, ...rest) => {
    if (hasUnknown(argument)) return UNKNOWN;
    return hasSecret(argument) ? secret(apply(reveal(argument), ...rest)) : apply(argument, ...rest);
  };
}
