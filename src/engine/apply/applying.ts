import type { StackNode } from '../model/instance.js';
import type { Layout } from '../model/layout.js';
import type { Situation } from '../plan/decide.js';
import type { Run } from '../run/run.js';

/** The reconciler. Nested stacks call it again, so it is handed down to the code that runs them. */
export type Converge = (run: Run, stack: StackNode, layout: Layout, options?: { isPartial?: boolean }) => Promise<void>;

/** One stack while its resources are being made to match its layout. */
export interface Applying extends Situation {
  readonly run: Run;
  readonly stack: StackNode;
  readonly converge: Converge;
}
