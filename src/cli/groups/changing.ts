import { type Command, Option } from 'commander';
import { collect, collectTag, positiveInteger } from '../arguments.js';
import { checkingQuotas, confirming, planning, stackCommand, takingTemplate } from '../flags.js';
import { hearingGuests } from '../guests.js';
import { addTosca } from './tosca.js';

const apply = () => import('../commands/apply.js');
const check = () => import('../commands/check.js');
const lifecycle = () => import('../commands/lifecycle.js');

const all = () => import('../project/all.js');

/** A saved plan has settled all of these. */
const SETTLED = [
  'environment',
  'use',
  'parameter',
  'parameterFile',
  'unset',
  'prices',
  'library',
  'dropEnvironment',
  'refresh',
  'replace',
  'quotaCheck',
  'timeout',
  'rollback',
  'tag',
  'out',
];

const everyStack = (order: string): Option =>
  new Option('--all', `every stack of stacks.yaml, each ${order} those that it reads`).conflicts([
    'environment',
    'parameter',
    'parameterFile',
    'replace',
  ]);

/** What `plan` and `up` share. */
const towardsGoal = (plain: Command, saved: string): Command =>
  planning(plain)
    .addOption(dropEnvironment())
    .addOption(everyStack('after'))
    .addOption(new Option('--plan <file>', `${saved}; with --all, a folder of them`).conflicts(SETTLED))
    .option('--replace <path>', 'replace this resource even if it has not changed', collect)
    .option('--timeout <minutes>', 'fail after this long (default: 60)', positiveInteger)
    .option('--rollback', 'on failure, return to the last goal that was reached')
    .option('--tag <tag>', "replace the stack's tags", collectTag);

/** The arguments are optional only where a flag or stacks.yaml stands in for them. */
function checkArguments(command: Command): void {
  const [name, template] = command.args;
  const { all: isAll, plan, project } = command.opts();
  if (isAll && name !== undefined) command.error('error: --all takes no name');
  if (!isAll && name === undefined) command.error("error: missing required argument 'name'");
  if (plan !== undefined && template !== undefined) command.error('error: a saved plan takes no template');
  if (!isAll && command.registeredArguments.length > 1 && !(template ?? plan ?? project))
    command.error("error: missing required argument 'template'");
}

const format = (description: string, ...choices: string[]): Option =>
  new Option('--format <format>', description).choices(['text', ...choices]).conflicts('json');

const dropEnvironment = (): Option =>
  new Option('--drop-environment', "forget the stack's environment, which is kept when no -e is given").conflicts(
    'environment',
  );

export function addChanging(program: Command): void {
  takingTemplate(
    stackCommand(program, 'validate <template>', 'check a template, with no cloud and no parameter values'),
  )
    .addOption(format('for code scanning, or as annotations in GitHub Actions', 'sarif', 'github'))
    .action(async (template, flags) => (await check()).validate(template, flags));
  towardsGoal(stackCommand(program, 'plan [name] [template]', 'show what "up" would change'), 'show a saved plan again')
    .addOption(format("markdown suits a pull request's comment", 'markdown'))
    .option('--check', 'exit with 3 if there are changes')
    .option('--out <file>', 'save the plan for "up --plan"; with --all, a folder')
    .hook('preAction', checkArguments)
    .action(async (name, template, flags) => {
      await (flags.all ? (await all()).planAll(flags) : (await check()).plan(name, template, flags));
    });
  confirming(
    towardsGoal(
      stackCommand(program, 'up [name] [template]', 'create or update a stack, or finish what was interrupted'),
      'do what a saved plan showed, without asking',
    ),
  )
    .hook('preAction', checkArguments)
    .action(async (name, template, flags) =>
      flags.all ? (await all()).upAll(flags) : (await apply()).up(name, template, flags),
    );
  confirming(hearingGuests(stackCommand(program, 'down [name]', 'delete a stack and its resources')))
    .addOption(everyStack('before'))
    .hook('preAction', checkArguments)
    .action(async (name, flags) => (flags.all ? (await all()).downAll(flags) : (await lifecycle()).down(name, flags)));
  confirming(
    checkingQuotas(
      stackCommand(program, 'drift <name> [resources...]', 'show what was changed or deleted in the cloud by hand'),
    ),
  )
    .option('--fix', 'repair it')
    .action(async (name, paths, flags) => (await apply()).drift(name, paths, flags));
  confirming(checkingQuotas(stackCommand(program, 'rollback <name>', 'return to an earlier goal')))
    .option('--to <number>', 'an entry of "history" (default: the goal before this one)', positiveInteger)
    .action(async (name, flags) => (await apply()).rollback(name, flags));
  addTosca(program);
}
