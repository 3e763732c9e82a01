// What a test expects of one apply, and how an outcome differs from that.
import type { ChangeReport } from '../runtime/index.js';
import {
  fromPlain,
  isMap,
  isNumeric,
  type Json,
  type Path,
  parseJson,
  same,
  stringifyJson,
  suggest,
  type Value,
} from '../template/index.js';
import { magnitude } from '../template/values/python-number.js';

/** With `none` a resource stays as it is; with `absent` there is none, before or after. */
export const ACTIONS = ['create', 'update', 'replace', 'delete', 'none', 'absent'] as const;
export type Action = (typeof ACTIONS)[number];

/** A value, where a `RegExp` at any depth stands for any text that it matches. */
export type Expected = Json | bigint | RegExp | readonly Expected[] | { readonly [key: string]: Expected };

export interface ExpectedChange {
  readonly action?: Action;
  /** The new values of some of the properties that change. */
  readonly properties?: Readonly<Record<string, Expected>>;
}

export interface Expectation {
  /** By resources' paths, with `*` for all the others; or `none` for no change at all. */
  readonly plan?: 'none' | Readonly<Record<string, Action | ExpectedChange>>;
  /** Some of the outputs. */
  readonly outputs?: Readonly<Record<string, Expected>>;
  /** Part of the reason why the template is refused or the apply fails. Without this, it must succeed. */
  readonly error?: string | RegExp;
}

export interface Outcome {
  /** Absent if the template was refused. */
  readonly changes?: readonly ChangeReport[];
  /** The paths of the resources before the apply. */
  readonly existing: readonly string[];
  readonly outputs: readonly { key: string; json: string; error?: string }[];
  /** Only the message is matched, since the details quote the template. */
  readonly error?: { readonly message: string; readonly details?: string };
}

export interface Unmet {
  /** From the expectation down. */
  readonly path: Path;
  readonly message: string;
}

const entriesOf = (map: object): [string, unknown][] => (map instanceof Map ? [...map] : Object.entries(map));
const isCollection = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !isNumeric(value) && !(value instanceof RegExp);

function matches(expected: unknown, actual: Value | undefined): boolean {
  if (expected instanceof RegExp) return typeof actual === 'string' && actual.search(expected) >= 0;
  if (Array.isArray(expected))
    return (
      Array.isArray(actual) &&
      actual.length === expected.length &&
      expected.every((each, i) => matches(each, actual[i]))
    );
  if (isCollection(expected)) {
    const members = entriesOf(expected);
    return (
      isMap(actual) && actual.size === members.length && members.every(([key, each]) => matches(each, actual.get(key)))
    );
  }
  const value = fromPlain(expected);
  // JavaScript cannot tell 2 from 2.0.
  return isNumeric(value) && isNumeric(actual) ? magnitude(value) === magnitude(actual) : same(value, actual);
}

function textOf(value: unknown): string {
  if (value instanceof RegExp) return String(value);
  if (Array.isArray(value)) return `[${value.map(textOf).join(', ')}]`;
  if (!isCollection(value)) return stringifyJson(value);
  return `{${entriesOf(value)
    .map(([key, each]) => `${JSON.stringify(key)}: ${textOf(each)}`)
    .join(', ')}}`;
}

const differs = (what: string, expected: unknown, actual: Value): string =>
  `${what} is ${textOf(actual)}, but ${textOf(expected)} was expected.`;
const lacks = (what: string, name: string, names: Iterable<string>): string =>
  `${what} "${name}". ${suggest(name, names) ?? ''}`.trim();

function* unmetInChange(path: string, expected: Action | ExpectedChange, change?: ChangeReport): Generator<string> {
  const { action, properties = {} } = typeof expected === 'string' ? { action: expected } : expected;
  const actual = change?.action ?? 'none';
  if (action !== undefined && action !== actual) yield differs(`The action on "${path}"`, action, actual);
  for (const [name, value] of Object.entries(properties)) {
    const property = change?.properties.find((each) => each.name === name);
    const after = fromPlain((property?.named ?? property)?.after);
    if (!property) yield `The plan does not change the property "${name}" of "${path}".`;
    else if (!matches(value, after) && !matches(value, fromPlain(property.after)))
      yield differs(`The property "${name}" of "${path}"`, value, after);
  }
}

function* unmetInPlan(plan: NonNullable<Expectation['plan']>, { changes = [], existing }: Outcome): Generator<Unmet> {
  const expected = new Map(Object.entries(plan === 'none' ? ({ '*': 'none' } as const) : plan));
  const actual = new Map(changes.map((change) => [change.path, change]));
  const known = new Set([...actual.keys(), ...existing]);
  for (const [path, each] of expected) {
    // Otherwise a misspelt path would pass for one that does not change.
    if (path !== '*' && !known.has(path) && each !== 'absent')
      yield { path: ['plan', path], message: lacks('The stack has no resource', path, known) };
  }
  for (const path of known) {
    const key = expected.has(path) ? path : '*';
    const each = expected.get(key);
    for (const message of each ? unmetInChange(path, each, actual.get(path)) : [])
      yield { path: ['plan', key], message };
  }
}

function* unmetInOutputs(expected: NonNullable<Expectation['outputs']>, { outputs }: Outcome): Generator<Unmet> {
  for (const [key, value] of Object.entries(expected)) {
    const output = outputs.find((each) => each.key === key);
    const path = ['outputs', key];
    if (!output)
      yield {
        path,
        message: lacks(
          'The stack has no output',
          key,
          outputs.map((each) => each.key),
        ),
      };
    else if (output.error) yield { path, message: `The output "${key}" has an error: ${output.error}` };
    else if (!matches(value, parseJson(output.json)))
      yield { path, message: differs(`The output "${key}"`, value, parseJson(output.json)) };
  }
}

export function* unmetIn({ plan, outputs, error }: Expectation, outcome: Outcome): Generator<Unmet> {
  const { message: actual, details = actual } = outcome.error ?? {};
  if (actual === undefined) {
    if (error !== undefined)
      yield { path: ['error'], message: `It succeeded, but the error ${textOf(error)} was expected.` };
  } else if (error === undefined) return yield { path: [], message: details ?? actual };
  else if (typeof error === 'string' ? !actual.includes(error) : !matches(error, actual))
    yield { path: ['error'], message: `The error ${textOf(error)} was expected, but it is: ${details}` };
  if (plan !== undefined && !outcome.changes) yield { path: ['plan'], message: 'It was refused, so there is no plan.' };
  else if (plan !== undefined) yield* unmetInPlan(plan, outcome);
  if (outputs !== undefined) yield* unmetInOutputs(outputs, outcome);
}
