import type { ResourceDefinition } from '../../template/index.js';
import type { ResolvedType } from '../types/resolve-type.js';

/** One resource of a template, with all that is known of it before its properties are evaluated. */
export interface Entry {
  readonly definition: ResourceDefinition;
  /** False while its condition is not known. */
  readonly certain: boolean;
  /** Absent if it does not resolve, which has been reported. */
  readonly type: ResolvedType | undefined;
  /** The names of the resources that it refers to or depends on. */
  needs: readonly string[];
  /** The keys of its implicit dependencies. */
  provides: readonly string[];
  after: readonly string[];
}

/** The resources that a stack has, by name. */
export type Outline = ReadonlyMap<string, Entry>;
