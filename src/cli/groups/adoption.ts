import type { Command } from 'commander';
import { collect, collectAssignment } from '../arguments.js';
import { choosingTypes, stackCommand } from '../flags.js';
import { hearingGuests } from '../guests.js';

const handover = () => import('../commands/handover.js');

const askingHeat = (plain: Command): Command =>
  plain.option('--heat-url <url>', "Heat's endpoint, in place of the catalog's");

export function addAdoption(program: Command): void {
  stackCommand(
    program,
    'abandon <name>',
    'forget a stack, leave its resources, and print the document that adopts them',
  )
    .option('--out <file>', 'where to save the document first (default: in the state folder)')
    .option('-y, --yes', 'do not ask')
    .action(async (name, flags) => (await handover()).abandon(name, flags));
  askingHeat(
    hearingGuests(
      choosingTypes(
        stackCommand(
          program,
          'adopt <name> [file]',
          'take over the resources of an abandon document, or of a live Heat stack',
        ),
      ),
    ),
  )
    .option('--from-heat [stack]', 'read the stack of this name, or the one given, from Heat; nothing changes there')
    .option('--template <file>', "the stack's own template, in place of the copy that Heat or the document has")
    .option('-P, --parameter <name=value>', 'a parameter, such as a hidden one', collectAssignment)
    .action(async (name, file, flags, command: Command) => {
      if ((file === undefined) === (flags.fromHeat === undefined))
        command.error('error: give either a file or --from-heat');
      if (!flags.template && (flags.environment || flags.use)) command.error('error: -e and --use go with --template');
      await (await handover()).adopt(name, file, flags);
    });
  askingHeat(
    stackCommand(program, 'import <name>', 'write a template for resources that no stack manages, and adopt them'),
  )
    .requiredOption('--out <dir>', 'the folder for template.yaml')
    .option('--id <id>', 'only this resource, with what it depends on', collect)
    .option('--tag <tag>', 'only resources with this tag, with what they depend on', collect)
    .option('--dry-run', 'write the template, but adopt nothing')
    .action(async (name, flags) => (await import('../commands/import.js')).importResources(name, flags));
  stackCommand(program, 'move <name> <from> <to>', "change a resource's name or stack, without touching the cloud")
    .option('--to-stack <name>', 'another stack to move it to')
    .action(async (name, from, to, flags) => (await handover()).move(name, from, to, flags));
}
