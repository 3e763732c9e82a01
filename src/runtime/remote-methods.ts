import type { Forms } from './forms.js';
import type { Handovers } from './handovers.js';
import type { StackInspector } from './stack-inspector.js';
import type { Stacks } from './stacks.js';
import type { Templates } from './templates.js';

type Public<T> = Pick<T, keyof T>;
export type Offered = Public<Stacks> & Public<Templates> & Public<Handovers> & Public<StackInspector> & Public<Forms>;

/** The methods that a service offers to `--server` and the console, and whether each changes anything. */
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
  failure: 'reads',
  maskedOutputs: 'reads',
  form: 'reads',
} as const satisfies Partial<Record<keyof Offered, 'reads' | 'changes'>>;

export type Command = keyof typeof REMOTE_METHODS;
export type StackCommands = Pick<Stacks, Command & keyof Stacks>;
export type HandoverCommands = Pick<Handovers, Command & keyof Handovers>;
export type TemplateCommands = Pick<Templates, Command & keyof Templates>;
