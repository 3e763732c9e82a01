// Gives a command what stacks.yaml says, and refuses flags that say otherwise.
import { resolve } from 'node:path';
import type { Command } from 'commander';
import type { CommonFlags, TemplateFlags } from '../options.js';
import { type Project, readProject, requireBound, STACKS_FILE } from './stacks-file.js';

/** These use the state without naming a stack. */
const OF_ALL_STACKS = ['list', 'console', 'db', 'template'];

const groupOf = (command: Command): string => (command.parent?.parent ? groupOf(command.parent) : command.name());

export function cloudFor(project: Project, name: string, flags: CommonFlags): string | undefined {
  const { cloud } = requireBound(project, name);
  if (cloud === undefined || flags.cloud === undefined || flags.cloud === cloud) return cloud ?? flags.cloud;
  throw new Error(`${STACKS_FILE} binds ${name} to the cloud "${cloud}", so it cannot take --cloud ${flags.cloud}.`);
}

export async function bindToProject(command: Command): Promise<void> {
  const isOfAll = OF_ALL_STACKS.includes(groupOf(command));
  const takesState = command.options.some(({ long }) => long === '--state');
  const takesStack = !isOfAll && command.registeredArguments[0]?.name() === 'name';
  const project = takesState && (isOfAll || takesStack) ? await readProject() : undefined;
  if (!project) return;

  const flags: CommonFlags & { toStack?: string } = command.opts();
  const [name] = takesStack ? command.processedArgs : [];
  command.setOptionValue('project', project);
  if (!flags.state && !process.env.CONVECT_STATE) command.setOptionValue('state', project.state);
  if (name !== undefined) command.setOptionValue('cloud', cloudFor(project, name, flags));
  if (flags.toStack !== undefined) requireBound(project, flags.toStack);
  // State in Swift is reached through the command's cloud, and where all stacks have one, that is the one.
  const clouds = new Set(Array.from(project.stacks.values(), ({ cloud }) => cloud));
  if (isOfAll && clouds.size === 1 && !flags.cloud) command.setOptionValue('cloud', [...clouds][0]);
}

/** The template of `plan` or `up`, and their flags with the stack's environments and parameters. */
export function boundTemplate<Flags extends TemplateFlags>(
  name: string,
  given: string | undefined,
  flags: Flags,
): [string, Flags] {
  if (!flags.project) {
    if (given !== undefined) return [given, flags];
    throw new Error(`Give a template, or work in a folder whose ${STACKS_FILE} names one.`);
  }
  const { template, environments, parameters } = requireBound(flags.project, name);
  if (given !== undefined && resolve(given) !== resolve(template))
    throw new Error(`${STACKS_FILE} binds ${name} to the template ${template}, so it cannot take ${given}.`);
  const filesOf = (files: readonly string[]): string => files.map((file) => resolve(file)).join('\n');
  if (flags.environment && filesOf(flags.environment) !== filesOf(environments))
    throw new Error(`${STACKS_FILE} binds ${name} to its environments, so it cannot take others with -e.`);
  // The file is the whole truth, so an environment that has left it must leave the stack too.
  return [template, { ...flags, environment: [...environments], boundParameters: parameters, dropEnvironment: true }];
}
