// What evaluating a value needs to know.
import { Fault } from '../../template/diagnostics/fault.js';
import type { Data } from '../read/data.js';
import type { Doc } from '../read/doc.js';
import type { Capability, Entity, Scope, Target } from './entities.js';

export interface Context {
  readonly scope: Scope;
  readonly self?: Entity;
  /** Whether inputs stay parameters, are fixed to their values, or are only looked at. */
  readonly inputs: 'late' | 'fixed' | 'peek';
  /** What `$value` is. */
  readonly value?: Data;
  /** The operation whose input this is. */
  readonly reader?: object;
  /** In a node filter: the candidate, and what the cloud's offer would give a property that it leaves open. */
  readonly trial?: { readonly target: Target; offered(capability: Capability, name: string): Data | undefined };
  /** Functions read properties and inputs, whose values hold functions again. Those readers evaluate through this. */
  readonly evaluate: (doc: Doc, context: Context) => Data;
  readonly depth: number;
  readonly work: { steps: number };
}

/** Runs an operator, and reports its fault at `doc`. */
export function guarded<T>(doc: Doc, name: string, run: () => T): T {
  try {
    return run();
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    return doc.fail(`${name}: ${error.message}`);
  }
}
