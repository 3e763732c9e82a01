// What a reference stands for.
import type { Unit } from './declarations.js';

/** What is known of a value before an apply. `texts` is a list of strings. */
export type Shape = 'string' | 'number' | 'boolean' | 'texts';

/** Something that a template declares, or a part of it. */
export interface Declared {
  readonly kind: 'parameter' | 'resource' | 'attribute' | 'condition';
  readonly owner: Unit;
  readonly name: string;
  readonly path: readonly unknown[];
  readonly shape?: Shape;
  readonly hidden?: boolean;
}

export interface Call {
  readonly kind: 'call';
  readonly name: string;
  readonly argument: unknown;
  readonly shape?: Shape;
}

export type Term =
  | Declared
  | Call
  | { readonly kind: 'float'; readonly value: number; readonly shape: 'number' }
  | { readonly kind: 'verbatim'; readonly value: string; readonly shape: 'string' };
