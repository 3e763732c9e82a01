// A package of components may bring a copy of this library, so state is global, and marks are registered symbols.

import type { Scope } from './declarations.js';
import type { Term } from './terms.js';

interface GlobalState {
  /** Where declarations go now. */
  scope?: Scope;
  /** The references that have been put into text, by the number in their token. */
  readonly embedded: Term[];
}

const KEY: unique symbol = Symbol.for('convect.dsl.1');
const holder = globalThis as { [KEY]?: GlobalState };
holder[KEY] ??= { embedded: [] };

export const globalState: GlobalState = holder[KEY];
