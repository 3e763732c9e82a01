import type { Float, Value } from '../values/value.js';

type Numeric = number | bigint | Float;

/** A rule for a parameter or a property. `description`, if given, is the message when it is broken. */
export type Constraint = { readonly description?: string } & (
  | { readonly kind: 'range' | 'length'; readonly min?: Numeric; readonly max?: Numeric }
  | { readonly kind: 'modulo'; readonly step: Numeric; readonly offset: Numeric }
  | { readonly kind: 'allowed_values'; readonly values: readonly Value[] }
  | { readonly kind: 'allowed_pattern'; readonly pattern: string }
  | { readonly kind: 'custom'; readonly name: string }
);
