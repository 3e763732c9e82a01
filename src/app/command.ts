// What a command is, and what it is given. table.ts lists the commands and runs them.
import type { Clouds } from '../clouds/clouds.js';
import type { Catalog, Supervisor } from '../engine/index.js';
import type { Registry } from '../registry/registry.js';
import type { Store } from '../store/index.js';
import type { Access, Role } from './access.js';
import type { Schema, Static } from './schema.js';

/** The parts that a process has once. `Runtime` puts them together. */
export interface Services {
  readonly store: Store;
  readonly supervisor: Supervisor;
  readonly catalog: Catalog;
  readonly clouds: Clouds;
  readonly registry: Registry;
}

/** One for each client of the commands: a request to a service, or a `Stacks` object. */
export interface Context extends Services {
  readonly access: Access;
}

export interface Command<Input, Result> {
  /** One line, for the OpenAPI document. */
  readonly summary: string;
  /** The least role that may run it. */
  readonly role: Role;
  /** Whether it changes anything. A client may repeat a command that does not. */
  readonly changes: boolean;
  readonly input: Schema;
  /** It marks what a reader must not see, and leaves the masking to `visibleTo`. */
  run(context: Context, input: Input): Promise<Result>;
}

interface Definition<Input extends Schema, Result> {
  readonly summary: string;
  readonly role?: Role;
  readonly input: Input;
  run(context: Context, input: Static<Input>): Promise<Result>;
}

/** A command that changes nothing. It is open to readers unless it names another role. */
export function query<Input extends Schema, Result>(
  definition: Definition<Input, Result>,
): Command<Static<Input>, Result> {
  return { role: 'reader', changes: false, ...definition };
}

/** A command that changes something, and so needs a member. */
export function change<Input extends Schema, Result>(
  definition: Definition<Input, Result>,
): Command<Static<Input>, Result> {
  return { role: 'member', changes: true, ...definition };
}
