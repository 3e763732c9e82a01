import type { Constraint } from '../constraints/constraint.js';
import { localConstraints } from '../constraints/local.js';
import { isAllowedBy } from '../constraints/pattern.js';
import type { Place } from '../diagnostics/diagnostic.js';
import { Fault, type Quote, quote as show } from '../diagnostics/fault.js';
import { suggest } from '../diagnostics/suggest.js';
import { pythonEquals, pythonText, textLength } from '../values/python.js';
import { magnitude, modulo, type Numeric, toNumber } from '../values/python-number.js';
import { hasSecret, hasUnknown, isMap, isNumeric, UNKNOWN, unwrap, type Value } from '../values/value.js';
import { readBoolean } from './conversion.js';

/** A value that only the cloud can check. */
export interface Lookup {
  /** The custom constraint, such as `nova.flavor`. */
  readonly kind: string;
  readonly value: string;
  readonly secret: boolean;
  readonly place: Place;
  /** The message to give if the cloud has no such thing. */
  readonly description?: string;
}

type Bounds = { readonly min?: Numeric; readonly max?: Numeric };

function isWithin(value: number | bigint, { min, max }: Bounds): boolean {
  return (min === undefined || value >= magnitude(min)) && (max === undefined || value <= magnitude(max));
}

function boundsText({ min, max }: Bounds): string {
  if (min === undefined) return `at most ${show(max ?? null)}`;
  return max === undefined ? `at least ${show(min)}` : `from ${show(min)} to ${show(max)}`;
}

function lengthOf(value: Value): number | undefined {
  if (typeof value === 'string') return textLength(value);
  if (Array.isArray(value)) return value.length;
  return isMap(value) ? value.size : undefined;
}

/** Allowed values are compared as values of the type in hand: 80 allows "80" for a string. */
function isAllowed(value: Value, allowed: Value): boolean {
  if (typeof value === 'string') return value === pythonText(allowed);
  if (typeof value === 'boolean') return value === readBoolean(allowed);
  return pythonEquals(value, (isNumeric(value) ? toNumber(allowed) : undefined) ?? allowed);
}

/** The known items of a list, or else the value itself. */
const itemsOf = (value: Value): Value[] => (Array.isArray(value) ? value.filter((item) => !hasUnknown(item)) : [value]);

function check(constraint: Constraint, value: Value): void {
  const fail = (wording: (quote: Quote) => string, suggestion?: string): never => {
    throw new Fault(constraint.description?.trim() || wording, suggestion);
  };
  if (constraint.kind === 'range') {
    if (isNumeric(value) && isWithin(magnitude(value), constraint)) return;
    fail((quote) => `the value must be ${boundsText(constraint)}, not ${quote(value)}`);
  } else if (constraint.kind === 'length') {
    const length = lengthOf(value);
    if (length !== undefined && isWithin(length, constraint)) return;
    fail((quote) => `the length must be ${boundsText(constraint)}, not ${quote(length ?? null)}`);
  } else if (constraint.kind === 'modulo') {
    const { step, offset } = constraint;
    if (isNumeric(value) && pythonEquals(modulo(value, step), offset)) return;
    fail((quote) => `the value must be a multiple of ${show(step)} plus ${show(offset)}, not ${quote(value)}`);
  } else if (constraint.kind === 'allowed_values') {
    const stray = itemsOf(value).find((item) => !constraint.values.some((allowed) => isAllowed(unwrap(item), allowed)));
    if (stray === undefined) return;
    const suggestion = suggest(pythonText(stray), constraint.values.map(pythonText));
    fail((quote) => `${quote(stray)} is not one of ${constraint.values.map(show).join(', ')}`, suggestion);
  } else if (constraint.kind === 'allowed_pattern') {
    if (isAllowedBy(constraint.pattern, pythonText(value))) return;
    fail((quote) => `${quote(value)} does not match the pattern ${constraint.pattern}`);
  } else if (constraint.kind === 'custom') {
    const local = localConstraints.get(constraint.name);
    const stray = local && itemsOf(value).find((item) => !local.accepts(pythonText(item)));
    if (stray !== undefined) fail((quote) => `${quote(stray)} is not ${local?.expects}`);
  }
}

/** Throws a `Fault` for the first constraint that a converted value breaks. What is unknown passes. */
export function checkConstraints(constraints: readonly Constraint[], marked: Value): void {
  const value = unwrap(marked);
  if (value !== UNKNOWN) for (const constraint of constraints) check(constraint, value);
}

/** What a custom constraint that needs no cloud accepts, such as "an IP address". */
export const expectationOf = (name: string): string | undefined => localConstraints.get(name)?.expects;

/** What the cloud must be asked about a value. Empty text stands for none, and is never looked up. */
export function lookupsOf(constraints: readonly Constraint[], value: Value, place: Place): Lookup[] {
  if (value === UNKNOWN) return [];
  return constraints.flatMap((constraint) => {
    if (constraint.kind !== 'custom' || localConstraints.has(constraint.name)) return [];
    const { name: kind, description } = constraint;
    const texts = itemsOf(unwrap(value)).map(pythonText).filter(Boolean);
    return texts.map((text) => ({ kind, value: text, secret: hasSecret(value), place, description }));
  });
}
