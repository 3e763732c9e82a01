import type { Stacks } from './stacks.js';

/** The methods of `Stacks` that a service offers to `--server`, and whether each changes anything. */
export const REMOTE_METHODS = {
  list: 'reads',
  show: 'reads',
  outputs: 'reads',
  resources: 'reads',
  events: 'reads',
  history: 'reads',
  snapshots: 'reads',
  plan: 'reads',
  up: 'changes',
  down: 'changes',
  act: 'changes',
  cancel: 'changes',
  takeSnapshot: 'changes',
  deleteSnapshot: 'changes',
  markHealth: 'changes',
  protect: 'changes',
} as const satisfies Partial<Record<keyof Stacks, 'reads' | 'changes'>>;

export type StackCommands = Pick<Stacks, keyof typeof REMOTE_METHODS>;
