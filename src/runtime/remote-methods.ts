import type { Handovers } from './handovers.js';
import type { Stacks } from './stacks.js';
import type { Templates } from './templates.js';

/** The methods of `Stacks`, `Templates` and `Handovers` that a service offers to `--server`, and whether each changes anything. */
export const REMOTE_METHODS = {
  list: 'reads',
  show: 'reads',
  outputs: 'reads',
  resources: 'reads',
  events: 'reads',
  timing: 'reads',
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
  signal: 'changes',
  hooks: 'reads',
  clearHook: 'changes',
  validate: 'reads',
  listTypes: 'reads',
  describeType: 'reads',
  generate: 'reads',
  listTemplates: 'reads',
  showTemplate: 'reads',
  publish: 'changes',
  unpublish: 'changes',
  prepareAbandon: 'reads',
  abandon: 'changes',
  adopt: 'changes',
  findUnmanaged: 'reads',
  move: 'changes',
} as const satisfies Partial<Record<keyof Stacks | keyof Templates | keyof Handovers, 'reads' | 'changes'>>;

export type Command = keyof typeof REMOTE_METHODS;
export type StackCommands = Pick<Stacks, Command & keyof Stacks>;
export type HandoverCommands = Pick<Handovers, Command & keyof Handovers>;
export type TemplateCommands = Pick<Templates, Command & keyof Templates>;
