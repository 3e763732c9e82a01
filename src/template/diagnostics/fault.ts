import { pythonJson } from '../values/json-text.js';
import { Float, isInteger, isMap, MASK, mask, UNKNOWN, unwrap, type Value } from '../values/value.js';
import type { Place, Problem } from './diagnostic.js';

export type Quote = (value: Value) => string;

const MAX_QUOTE_LENGTH = 120;

/** A value as a message shows it. */
export function quote(value: Value): string {
  const text = typeof value === 'string' ? JSON.stringify(value) : pythonJson(mask(value));
  return text.length > MAX_QUOTE_LENGTH ? `${text.slice(0, MAX_QUOTE_LENGTH)}...` : text;
}

/** A fault in a value. Its message quotes values through a function, so that it can be given again without them. */
export class Fault extends Error {
  constructor(
    private readonly wording: string | ((quote: Quote) => string),
    readonly suggestion?: string,
    readonly about?: Pick<Problem, 'code' | 'subject'>,
  ) {
    super(typeof wording === 'string' ? wording : wording(quote));
  }

  get discreetMessage(): string {
    return typeof this.wording === 'string' ? this.wording : this.wording(() => MASK);
  }
}

export function errorAt(place: Place, message: string, suggestion?: string): Problem {
  return { ...place, severity: 'error', message, ...(suggestion !== undefined && { suggestion }) };
}

/** The problem that a thrown error stands for. With `hidden`, it says nothing of the values involved. */
export function problemOf(error: unknown, place: Place, prefix: string, hidden: boolean): Problem {
  if (!(error instanceof Error)) throw error;
  if (hidden && error instanceof Fault) return errorAt(place, prefix + error.discreetMessage);
  const { suggestion, about } = error as Partial<Fault>;
  return { ...errorAt(place, prefix + error.message, suggestion), ...about };
}

/** "a list", "null" and so on. */
export function kindOf(marked: Value): string {
  const value = unwrap(marked);
  if (value === null) return 'null';
  if (value === UNKNOWN) return 'an unknown value';
  if (isInteger(value)) return 'an integer';
  if (value instanceof Float) return 'a floating-point number';
  if (Array.isArray(value)) return 'a list';
  return isMap(value) ? 'a map' : `a ${typeof value}`;
}

export const wrongKind = (what: string, wanted: string, given: Value): Fault =>
  new Fault(`${what} must be ${wanted}, not ${kindOf(given)}`);
