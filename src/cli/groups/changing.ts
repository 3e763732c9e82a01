import { type Command, Option } from 'commander';
import { collectTag, positiveInteger } from '../arguments.js';
import { checkingQuotas, confirming, planning, stackCommand, takingTemplate } from '../flags.js';
import { hearingGuests } from '../guests.js';
import { addTosca } from './tosca.js';

const apply = () => import('../commands/apply.js');
const check = () => import('../commands/check.js');
const lifecycle = () => import('../commands/lifecycle.js');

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
  planning(stackCommand(program, 'plan <name> <template>', 'show what "up" would change'))
    .addOption(format("markdown suits a pull request's comment", 'markdown'))
    .addOption(dropEnvironment())
    .option('--check', 'exit with 3 if there are changes')
    .action(async (name, template, flags) => (await check()).plan(name, template, flags));
  confirming(
    planning(stackCommand(program, 'up <name> <template>', 'create or update a stack, or finish what was interrupted')),
  )
    .addOption(dropEnvironment())
    .option('--timeout <minutes>', 'fail after this long (default: 60)', positiveInteger)
    .option('--rollback', 'on failure, return to the last goal that was reached')
    .option('--tag <tag>', "replace the stack's tags", collectTag)
    .action(async (name, template, flags) => (await apply()).up(name, template, flags));
  confirming(hearingGuests(stackCommand(program, 'down <name>', 'delete a stack and its resources'))).action(
    async (name, flags) => (await lifecycle()).down(name, flags),
  );
  confirming(
    checkingQuotas(stackCommand(program, 'drift <name>', 'show what was changed or deleted in the cloud by hand')),
  )
    .option('--fix', 'repair it')
    .action(async (name, flags) => (await apply()).drift(name, flags));
  confirming(checkingQuotas(stackCommand(program, 'rollback <name>', 'return to an earlier goal')))
    .option('--to <number>', 'an entry of "history" (default: the goal before this one)', positiveInteger)
    .action(async (name, flags) => (await apply()).rollback(name, flags));
  addTosca(program);
}
