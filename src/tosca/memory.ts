// What one solution leaves for the next. It is a parameter of the HOT, so a stack keeps it and shows it.
import { MASK } from '../template/index.js';
import type { Entry } from './emit/hot.js';
import type { Doc } from './read/doc.js';

export const MEMORY = 'tosca_solution';

export function memoryEntry(choices: ReadonlyMap<string, string>, given: readonly string[], doc: Doc): Entry {
  const description = 'The choices made and the inputs given, which an update keeps. No resource reads this.';
  return { body: { type: 'json', description, default: { choices, given } }, doc };
}

export interface Memory {
  readonly choices: Readonly<Record<string, string>>;
  readonly inputs: Readonly<Record<string, string>>;
  /** Inputs that were given, but that the stack hides. */
  readonly withheld: readonly string[];
}

/** From a stack's parameters, as it shows them. */
export function recall(parameters: Readonly<Record<string, unknown>>): Memory {
  const text = parameters[MEMORY];
  const { choices = {}, given = [] } = (typeof text === 'string' && text !== MASK && JSON.parse(text)) || {};
  const names = Object.keys(parameters).filter((name) => given.includes(name));
  const shown = names.filter((name) => parameters[name] !== MASK).map((name) => [name, String(parameters[name])]);
  return { choices, inputs: Object.fromEntries(shown), withheld: names.filter((name) => parameters[name] === MASK) };
}
