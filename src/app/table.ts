// Every use case, by name. A door runs one through `runnerFor`, which checks the role and filters the result.
import { notePresence, Refusal } from '../engine/index.js';
import { type Access, hasRole } from './access.js';
import type { Command, Context, Services } from './command.js';
import { changingCommands } from './commands/changing.js';
import { formCommands } from './commands/form.js';
import { inspectingCommands } from './commands/inspecting.js';
import { readingCommands } from './commands/reading.js';
import { contentCommands } from './commands/records/contents.js';
import { eventRecordCommands } from './commands/records/events.js';
import { resourceRecordCommands } from './commands/records/resources.js';
import { softwareCommands } from './commands/records/software.js';
import { stackRecordCommands } from './commands/records/stacks.js';
import { steeringCommands } from './commands/steering.js';
import { submissionCommands } from './commands/submissions/applying.js';
import { previewCommands } from './commands/submissions/previewing.js';
import { validationCommands } from './commands/submissions/validating.js';
import { templateCommands } from './commands/templates.js';
import { testCommands } from './commands/tests.js';
import { transferCommands } from './commands/transfer.js';
import { typeCommands } from './commands/types.js';
import { type Visible, visibleTo } from './secrets/visibility.js';

/** The commands that the console has a use for. */
export const CONSOLE_COMMANDS = {
  ...readingCommands,
  ...inspectingCommands,
  ...changingCommands,
  ...steeringCommands,
  ...typeCommands,
  ...templateCommands,
  ...formCommands,
};

/** Their inputs and results are plain JSON, so a service offers each as a route of its own. */
export const REMOTE_COMMANDS = { ...CONSOLE_COMMANDS, ...transferCommands };

/** The rest take and give exact values, for the doors in this process that speak Heat's and CloudFormation's APIs. */
const COMMANDS = {
  ...REMOTE_COMMANDS,
  ...submissionCommands,
  ...previewCommands,
  ...validationCommands,
  ...stackRecordCommands,
  ...contentCommands,
  ...resourceRecordCommands,
  ...eventRecordCommands,
  ...softwareCommands,
  ...testCommands,
};

/** Remote clients and services must agree on this. Release 0.1, whose arguments were a list, counts as 1. */
export const REMOTE_VERSION = { header: 'x-convect-commands', number: 2 } as const;

export type CommandName = keyof typeof COMMANDS;
export type RemoteName = keyof typeof REMOTE_COMMANDS;

export type InputOf<Name extends CommandName> = Parameters<(typeof COMMANDS)[Name]['run']>[1];
export type ResultOf<Name extends CommandName> = Visible<Awaited<ReturnType<(typeof COMMANDS)[Name]['run']>>>;

/** Runs a command, in this process or through a service. */
export type Run<Names extends CommandName = CommandName> = <Name extends Names>(
  name: Name,
  input: InputOf<Name>,
) => Promise<ResultOf<Name>>;

export function runnerFor({ store, supervisor, catalog, clouds, registry }: Services, access: Access): Run {
  const context: Context = { store, supervisor, catalog, clouds, registry, access };
  return async <Name extends CommandName>(name: Name, input: InputOf<Name>) => {
    const command: Command<unknown, unknown> = COMMANDS[name];
    if (!hasRole(access.role, command.role)) throw new Refusal('forbidden', `This needs the role ${command.role}.`);
    notePresence(access.projectId ?? '');
    return (await visibleTo(access.role, await command.run(context, input))) as ResultOf<Name>;
  };
}
