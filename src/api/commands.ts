// The routes behind `--server` and the console: each runs one method of the runtime for the caller.

import { Forms, type Present } from '../runtime/forms.js';
import { Handovers } from '../runtime/handovers.js';
import { type Access, type StackInput, Stacks, Templates } from '../runtime/index.js';
import { bundleOf, inputOf } from '../runtime/input.js';
import { SCOPES } from '../runtime/registry.js';
import { type Command, REMOTE_METHODS } from '../runtime/remote-methods.js';
import { StackInspector } from '../runtime/stack-inspector.js';
import type { PlanTarget } from '../runtime/stacks.js';
import { toPlain } from '../template/index.js';
import type { Principal } from './auth/principal.js';
import { badRequest } from './fault.js';
import { MAX_TAG_LENGTH, MAX_TAGS } from './fields.js';
import { withGlobal } from './global-environment.js';
import { handoversOf } from './heat/handover.js';
import type { Call, Route } from './route.js';
import {
  anything,
  exactly,
  flag,
  flawOf,
  listOf,
  mapOf,
  object,
  oneOf,
  orNull,
  type Schema,
  text,
  whole,
} from './schema.js';

/** The user of a state folder, who reaches the stacks of every project in it. */
export interface LocalPrincipal extends Principal {
  readonly access: Access;
}

export const accessOf = (call: Call): Access => (call.principal as Partial<LocalPrincipal>).access ?? call.access;

export type RemoteTarget = PlanTarget | { readonly present: Present };

const NAME = text("The stack's name or id.");
const TEXTS = listOf(text());
const INPUT = exactly(
  {
    template: text(),
    environments: TEXTS,
    files: mapOf(text()),
    links: mapOf(mapOf(text())),
    parameters: mapOf(),
    unset: TEXTS,
    use: TEXTS,
    dropEnvironment: flag(),
  },
  'template',
  'files',
);
const GOALS = {
  input: INPUT,
  rollbackTo: orNull(whole(1)),
  snapshot: text(),
  repair: { const: true },
  present: exactly({ parameters: mapOf(), unset: TEXTS }),
};
const targetOf = (goals: Record<string, Schema>): Schema => ({
  ...exactly({ ...goals, refresh: flag(), skipQuotas: flag() }),
  oneOf: Object.keys(goals).map((name) => ({ required: [name] })),
});
const REPAIR = exactly({ path: text(), properties: TEXTS, isGone: flag() }, 'path', 'properties', 'isGone');
const APPROVED = {
  base: text(),
  goal: text(),
  destructive: TEXTS,
  dataLoss: TEXTS,
  cascades: TEXTS,
  deferred: TEXTS,
  repairs: listOf(REPAIR),
};
const approval = exactly(APPROVED, ...Object.keys(APPROVED));
const SETTINGS = {
  tags: { ...listOf({ type: 'string', pattern: `^[^,]{1,${MAX_TAG_LENGTH}}$` }), maxItems: MAX_TAGS },
  timeoutMinutes: orNull(whole(1, 999_999_999)),
  rollback: flag(),
};

/** The arguments that each needs, and those that may follow. */
const ARGUMENTS: Record<Command, readonly [required: Schema[], optional?: Schema[]]> = {
  list: [[]],
  show: [[NAME], [exactly({ outputs: flag(), operation: whole(1) })]],
  outputs: [[NAME]],
  resources: [[NAME]],
  events: [[NAME], [exactly({ after: whole(), last: whole() })]],
  timing: [[NAME]],
  history: [[NAME]],
  snapshots: [[NAME]],
  plan: [
    [NAME, targetOf({ ...GOALS, delete: { const: true }, undo: { const: true } })],
    [exactly({ ...SETTINGS, exclusive: flag() })],
  ],
  up: [[NAME, targetOf(GOALS)], [exactly({ ...SETTINGS, approval })]],
  down: [[NAME], [exactly({ approval })]],
  act: [[NAME, oneOf('SUSPEND', 'RESUME', 'CHECK')]],
  cancel: [[NAME], [exactly({ rollback: flag(), approval })]],
  takeSnapshot: [[NAME], [orNull(text("The snapshot's name."))]],
  deleteSnapshot: [[NAME, text("The snapshot's name or id.")]],
  markHealth: [[NAME, text("The resource's path."), flag('Whether it is unhealthy.')], [text('Why.')]],
  protect: [[NAME, TEXTS, flag('Whether to protect.')]],
  signal: [[NAME, text("The resource's path.")], [anything('What the signal says.')]],
  hooks: [[NAME]],
  clearHook: [[NAME, text("The resource's path."), text('The hook.')]],
  validate: [[INPUT]],
  listTypes: [[]],
  describeType: [[text('A type.')], [{ ...INPUT, required: [] }]],
  generate: [[text('A type.')]],
  listTemplates: [[], [text('A type.')]],
  showTemplate: [[text("The template's name.")], [oneOf(...SCOPES)]],
  publish: [
    [text("The template's name."), INPUT, exactly({ type: text(), scope: oneOf(...SCOPES), default: flag() }, 'type')],
  ],
  unpublish: [[text("The template's name.")], [oneOf(...SCOPES)]],
  prepareAbandon: [[NAME]],
  abandon: [[NAME], [text('The revision that prepareAbandon gave.')]],
  adopt: [[NAME, text('The abandon document.')], [exactly({ input: INPUT, parameters: mapOf() })]],
  findUnmanaged: [[], [exactly({ ids: TEXTS, tags: TEXTS, managedElsewhere: mapOf(text()) })]],
  move: [[NAME, text("The resource's path."), text('Its new path.')], [NAME]],
  failure: [[NAME]],
  maskedOutputs: [[NAME]],
  form: [[orNull(NAME)], [INPUT]],
};

/** These only read, but could show a stack's hidden parameters. */
const REVEALING: readonly Command[] = ['plan', 'prepareAbandon', 'form'];

function bodyOf(command: Command): Schema {
  const [required, optional = []] = ARGUMENTS[command];
  const items = [...required, ...optional];
  const list = {
    type: 'array',
    ...(items.length > 0 && { prefixItems: items }),
    minItems: required.length,
    maxItems: items.length,
  };
  return exactly({ arguments: list }, 'arguments');
}

function withOperatorsFiles({ service }: Call, input: StackInput): StackInput {
  return { ...input, ...inputOf(withGlobal(service.globalEnvironment, bundleOf(input))) };
}

async function run(call: Call, command: Command, schema: Schema): Promise<object> {
  const body = toPlain(call.json);
  const flaw = flawOf(schema, body, 'The body');
  if (flaw) throw badRequest(flaw);
  const given = (body as { arguments: unknown[] }).arguments;
  const [{ runtime }, access] = [call, accessOf(call)];
  if (command === 'plan' || command === 'up') {
    const { present, input, ...target } = given[1] as { input?: StackInput; present?: Present };
    const own = present ? await new Forms(runtime, access).presentInput(given[0] as string, present) : input;
    if (own) given[1] = { ...target, input: withOperatorsFiles(call, own) };
  }
  if (command === 'form' && given[1]) given[1] = withOperatorsFiles(call, given[1] as StackInput);
  if (command === 'validate') given[0] = withOperatorsFiles(call, given[0] as StackInput);
  const Owner = [Stacks, Templates, StackInspector, Forms].find(({ prototype }) => command in prototype);
  const commands = Owner ? new Owner(runtime, access) : handoversOf(call);
  return { result: await Reflect.apply(Reflect.get(commands, command), commands, given) };
}

function routeOf(command: Command): Route {
  const body = bodyOf(command);
  return {
    method: 'POST',
    path: `/convect/${command}`,
    summary: `Runs the command line's "${command}"`,
    role: REMOTE_METHODS[command] === 'reads' && !REVEALING.includes(command) ? 'reader' : 'member',
    body,
    replies: {
      200: object({
        result: anything("What the method of this name in the package's class Stacks, Templates or Handovers gives."),
      }),
    },
    handle: (call) => run(call, command, body),
  };
}

const COMMANDS = Object.keys(REMOTE_METHODS) as Command[];
export const commandRoutes: Route[] = COMMANDS.map(routeOf);
/** Those that the console has a use for. */
export const consoleCommandRoutes: Route[] = COMMANDS.filter((each) => !(each in Handovers.prototype)).map(routeOf);
