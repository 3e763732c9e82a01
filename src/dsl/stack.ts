import { callSite, type Site } from './site.js';

export interface StackSettings {
  readonly description?: string;
  /** The `heat_template_version`. By default it is the oldest that serves. */
  readonly version?: string;
  /** Where the paths of files and templates start, itself a path from the program. By default the program's folder. */
  readonly folder?: string;
  readonly parameter_groups?: readonly {
    readonly label?: string;
    readonly description?: string;
    readonly parameters: readonly string[];
  }[];
}

const STACK: unique symbol = Symbol.for('convect.dsl.stack');

export interface Stack {
  readonly [STACK]: true;
  readonly settings: StackSettings;
  readonly site: Site | undefined;
  readonly body: () => void;
}

export const isStack = (value: unknown): value is Stack => (value as Partial<Stack> | undefined)?.[STACK] === true;

/** What a program exports as its default. `body` declares the parts, and runs each time a template is made. */
export function stack(body: () => void): Stack;
export function stack(settings: StackSettings, body: () => void): Stack;
export function stack(...given: [() => void] | [StackSettings, () => void]): Stack {
  const [settings, body] = given.length === 1 ? [{}, given[0]] : given;
  return { [STACK]: true, settings, site: callSite(), body };
}
