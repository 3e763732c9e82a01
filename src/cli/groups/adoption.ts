import { type Command, Option } from 'commander';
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
          'take over the resources of an abandon document, a live Heat stack or a Terraform state',
        ),
      ),
    ),
  )
    .option('--from-heat [stack]', 'read the stack of this name, or the one given, from Heat; nothing changes there')
    .option('--template <file>', "the stack's own template, in place of the copy that Heat or the document has")
    .option('-P, --parameter <name=value>', 'a parameter, such as a hidden one', collectAssignment)
    .option('--parameter-file <name=file>', 'a parameter from a file', collectAssignment)
    .addOption(
      new Option('--from-terraform <file>', 'read a state of Terraform or OpenTofu, or its "show -json"').conflicts([
        'fromHeat',
        'heatUrl',
        'template',
        'parameter',
        'parameterFile',
      ]),
    )
    .option('--out <dir>', 'with --from-terraform, the folder for template.yaml')
    .option('--typescript', 'with --from-terraform, write template.ts in its place')
    .option('--dry-run', 'with --from-terraform, write the template but adopt nothing')
    .action(async (name, file, flags, command: Command) => {
      if ((file === undefined) === (flags.fromHeat === undefined && flags.fromTerraform === undefined))
        command.error('error: give one of a file, --from-heat and --from-terraform');
      if (flags.fromTerraform === undefined ? flags.out || flags.dryRun || flags.typescript : !flags.out)
        command.error('error: --from-terraform needs --out, and only it takes --out, --typescript and --dry-run');
      if (!flags.template && (flags.environment || flags.use)) command.error('error: -e and --use go with --template');
      if (flags.fromTerraform === undefined) await (await handover()).adopt(name, file, flags);
      else await (await import('../commands/from-terraform.js')).adoptFromTerraform(name, flags);
    });
  askingHeat(
    stackCommand(program, 'import <name>', 'write a template for resources that no stack manages, and adopt them'),
  )
    .option('--out <dir>', 'the folder for template.yaml')
    .addOption(
      new Option('--as <path>', 'add the one resource of --id to a stack that exists').conflicts(['tag', 'out']),
    )
    .option('--id <id>', 'only this resource, with what it depends on', collect)
    .option('--tag <tag>', 'only resources with this tag, with what they depend on', collect)
    .addOption(new Option('--ignore-heat', 'do not ask Heat what its stacks manage').conflicts('heatUrl'))
    .option('--dry-run', 'write the template, but adopt nothing')
    .action(async (name, flags, command: Command) => {
      if (flags.as === undefined && !flags.out) command.error('error: give --out, or --id with --as');
      if (flags.as !== undefined && flags.id?.length !== 1) command.error('error: --as goes with exactly one --id');
      const { importOne, importResources } = await import('../commands/import.js');
      await (flags.as === undefined ? importResources(name, flags) : importOne(name, flags.id[0], flags.as, flags));
    });
  stackCommand(program, 'forget <name> <resource>', 'stop managing a resource, and leave it in the cloud')
    .option('-y, --yes', 'do not ask, even if its record holds a secret that the cloud cannot give back')
    .action(async (name, path, flags) => (await handover()).forget(name, path, flags));
  stackCommand(program, 'move <name> <from> <to>', "change a resource's name or stack, without touching the cloud")
    .option('--to-stack <name>', 'another stack to move it to')
    .action(async (name, from, to, flags) => (await handover()).move(name, from, to, flags));
}
