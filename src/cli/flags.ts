// The flags that commands share.
import type { Command } from 'commander';
import { collect, collectAssignment } from './arguments.js';
import { hearingGuests } from './guests.js';

export function command(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .option('--json', 'print the result as JSON')
    .option('--cloud <name>', 'a cloud of clouds.yaml, or "sandbox"')
    .option(
      '--state <place>',
      'a folder, swift://CONTAINER[/PREFIX] or s3://BUCKET[/PREFIX] (default: CONVECT_STATE, else the XDG state folder)',
    )
    .option('--plugins <dir>', 'a folder of plugins', collect);
}

export function stackCommand(parent: Command, usage: string, description: string): Command {
  return command(parent, usage, description).option('--server <url>', 'work through a Convect service');
}

export function choosingTypes(plain: Command): Command {
  return plain
    .option('-e, --environment <file>', 'an environment file; later ones win', collect)
    .option('--use <name>', 'a published template to stand for its type; a stack keeps the choice', collect);
}

export function takingTemplate(plain: Command): Command {
  return choosingTypes(plain)
    .option('-P, --parameter <name=value>', 'a parameter, kept until it is given again', collectAssignment)
    .option('--parameter-file <name=file>', 'a parameter, such as a secret one, from a file', collectAssignment)
    .option('--unset <name>', 'forget a parameter, or a --use, that was given before', collect)
    .option('--prices <file>', 'for TOSCA: the prices by which to choose')
    .option('--library <dir>', 'for TOSCA: a folder of profiles and substituting templates', collect);
}

export const checkingQuotas = (plain: Command): Command =>
  hearingGuests(plain).option('--no-quota-check', 'go ahead even if it would not fit in the quotas');
export const planning = (plain: Command): Command =>
  checkingQuotas(takingTemplate(plain)).option(
    '--refresh',
    'read the cloud, and also undo what was changed there by hand',
  );

export const confirming = (plain: Command): Command => plain.option('-y, --yes', 'replace and delete without asking');
