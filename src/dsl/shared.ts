// A package of components may bring a copy of this library, so state is global, and marks are registered symbols.
import type { Term } from './ref.js';
import type { Scope } from './scope.js';

interface Shared {
  /** Where declarations go now. */
  scope?: Scope;
  /** The references that have been put into text, by the number in their token. */
  readonly embedded: Term[];
}

const KEY: unique symbol = Symbol.for('convect.dsl.1');
const holder = globalThis as { [KEY]?: Shared };
holder[KEY] ??= { embedded: [] };

export const shared: Shared = holder[KEY];
