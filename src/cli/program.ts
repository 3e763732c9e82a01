// The commands and their flags.
import { createRequire } from 'node:module';
import { Command, Option } from 'commander';
import { address, collect, collectAssignment, collectTag, positiveInteger } from './arguments.js';
import { guestsOption, hearingGuests } from './guests.js';

const apply = () => import('./commands/apply.js');
const check = () => import('./commands/check.js');
const inspect = () => import('./commands/inspect.js');
const lifecycle = () => import('./commands/lifecycle.js');

export function command(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .option('--json', 'print the result as JSON')
    .option('--cloud <name>', 'a cloud of clouds.yaml, or "sandbox"')
    .option('--state <dir>', 'the state folder (default: CONVECT_STATE, else the XDG state folder)')
    .option('--plugins <dir>', 'a folder of plugins', collect);
}

export function stackCommand(parent: Command, usage: string, description: string): Command {
  return command(parent, usage, description).option('--server <url>', 'work through a Convect service');
}

function choosingTypes(plain: Command): Command {
  return plain
    .option('-e, --environment <file>', 'an environment file; later ones win', collect)
    .option('--use <name>', 'a published template to stand for its type; a stack keeps the choice', collect);
}

function takingTemplate(plain: Command): Command {
  return choosingTypes(plain)
    .option('-P, --parameter <name=value>', 'a parameter, kept until it is given again', collectAssignment)
    .option('--unset <name>', 'forget a parameter, or a --use, that was given before', collect);
}

const checkingQuotas = (plain: Command): Command =>
  hearingGuests(plain).option('--no-quota-check', 'go ahead even if it would not fit in the quotas');
const planning = (plain: Command): Command =>
  checkingQuotas(takingTemplate(plain)).option(
    '--refresh',
    'read the cloud, and also undo what was changed there by hand',
  );

export const confirming = (plain: Command): Command => plain.option('-y, --yes', 'replace and delete without asking');

function addChanging(program: Command): void {
  takingTemplate(
    stackCommand(program, 'validate <template>', 'check a template, with no cloud and no parameter values'),
  ).action(async (template, flags) => (await check()).validate(template, flags));
  planning(stackCommand(program, 'plan <name> <template>', 'show what "up" would change'))
    .option('--check', 'exit with 3 if there are changes')
    .action(async (name, template, flags) => (await check()).plan(name, template, flags));
  confirming(
    planning(stackCommand(program, 'up <name> <template>', 'create or update a stack, or finish what was interrupted')),
  )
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
}

function addReading(program: Command): void {
  stackCommand(program, 'list', 'list the stacks').action(async (flags) => (await inspect()).list(flags));
  stackCommand(program, 'show <name>', "show a stack's status, parameters and outputs").action(async (name, flags) =>
    (await inspect()).show(name, flags),
  );
  stackCommand(program, 'resources <name>', "list a stack's resources at every depth").action(async (name, flags) =>
    (await inspect()).resources(name, flags),
  );
  stackCommand(program, 'outputs <name> [key]', "show a stack's outputs, or one as bare text").action(
    async (name, key, flags) => (await inspect()).outputs(name, key, flags),
  );
  stackCommand(program, 'events <name>', "list a stack's events, oldest first")
    .option('--last <count>', 'only the newest', positiveInteger)
    .option('-f, --follow', 'go on until the stack is at rest')
    .action(async (name, flags) => (await inspect()).events(name, flags));
  stackCommand(program, 'history <name>', 'list every operation and goal that a stack has had').action(
    async (name, flags) => (await inspect()).history(name, flags),
  );
  stackCommand(program, 'graph <name>', "draw a stack's dependencies")
    .addOption(
      new Option('--format <format>', 'the language to draw in').choices(['mermaid', 'dot']).default('mermaid'),
    )
    .action(async (name, flags) => (await import('./commands/graph.js')).graph(name, flags));
}

function addTemplates(program: Command): void {
  choosingTypes(
    stackCommand(program, 'types [type]', 'list the resource types, or describe a type or a template'),
  ).action(async (type, flags) => (await import('./commands/types.js')).types(type, flags));

  const registry = () => import('./commands/template.js');
  const scope = (description: string): Option =>
    new Option('--scope <scope>', description).choices(['private', 'project', 'public']);
  const template = program.command('template').description('publish templates as resource types');
  stackCommand(
    template,
    'publish <name> <file>',
    'publish a template, from a path or a URL, with the files that it needs',
  )
    .requiredOption('--type <type>', 'the type that it stands for')
    .addOption(scope('who sees it (default: private)'))
    .option('--default', 'use it for that type unless a stack chooses otherwise')
    .action(async (name, file, flags) => (await registry()).publish(name, file, flags));
  stackCommand(template, 'list', 'list the published templates')
    .option('--type <type>', 'only those for this type, with its built-in')
    .action(async (flags) => (await registry()).list(flags));
  stackCommand(template, 'show <name>', 'print a published template')
    .addOption(scope('where the name is in several scopes'))
    .action(async (name, flags) => (await registry()).show(name, flags));
  stackCommand(template, 'unpublish <name>', 'remove a published template')
    .addOption(scope('where the name is in several scopes'))
    .action(async (name, flags) => (await registry()).unpublish(name, flags));
  stackCommand(
    template,
    'generate <type>',
    'print a provider that passes everything through to a type, ready to edit',
  ).action(async (type, flags) => (await registry()).generate(type, flags));
}

function addLifecycle(program: Command): void {
  const actions = {
    suspend: "suspend a stack's resources",
    resume: 'resume a suspended stack',
    check: 'check that each resource is well',
  };
  for (const [action, description] of Object.entries(actions)) {
    stackCommand(program, `${action} <name>`, description).action(async (name, flags) =>
      (await lifecycle()).act(name, action, flags),
    );
  }
  stackCommand(program, 'cancel <name>', 'stop the operation in progress')
    .option('--rollback', 'then return to the last goal that was reached')
    .action(async (name, flags) => (await lifecycle()).cancel(name, flags));
  stackCommand(program, 'mark-unhealthy <name> <resource>', 'have the next "up" replace a resource')
    .option('--reason <text>', 'why')
    .option('--reset', 'mark it healthy again')
    .action(async (name, path, flags) => (await lifecycle()).markUnhealthy(name, path, flags));
  stackCommand(
    program,
    'protect <name> [resources...]',
    'protect a stack from deletion, or resources from replacement and removal',
  ).action(async (name, paths, flags) => (await lifecycle()).protect(name, paths, true, flags));
  stackCommand(program, 'unprotect <name> [resources...]', 'undo "protect"').action(async (name, paths, flags) =>
    (await lifecycle()).protect(name, paths, false, flags),
  );

  stackCommand(program, 'signal <name> <resource>', 'send a signal to a resource, such as a scaling policy')
    .option('--data <json>', 'what the signal says')
    .action(async (name, path, flags) => (await import('./commands/signal.js')).signal(name, path, flags));
  const hook = program.command('hook').description('see and clear the hooks at which resources wait');
  stackCommand(hook, 'list <name>', 'list the resources that wait').action(async (name, flags) =>
    (await import('./commands/signal.js')).listHooks(name, flags),
  );
  stackCommand(hook, 'clear <name> <resources...>', 'let resources go on').action(async (name, paths, flags) =>
    (await import('./commands/signal.js')).clearHooks(name, paths, flags),
  );

  const snapshot = program
    .command('snapshot')
    .description('save and restore a stack with the contents of its volumes and servers');
  stackCommand(snapshot, 'create <name> [snapshot]', 'take a snapshot').action(async (name, label, flags) =>
    (await lifecycle()).takeSnapshot(name, label, flags),
  );
  stackCommand(snapshot, 'list <name>', "list a stack's snapshots").action(async (name, flags) =>
    (await inspect()).snapshots(name, flags),
  );
  confirming(stackCommand(snapshot, 'restore <name> <snapshot>', 'return to a snapshot')).action(
    async (name, id, flags) => (await apply()).restore(name, id, flags),
  );
  confirming(stackCommand(snapshot, 'delete <name> <snapshot>', 'delete a snapshot')).action(async (name, id, flags) =>
    (await lifecycle()).deleteSnapshot(name, id, flags),
  );
}

function addServers(program: Command): void {
  const sandbox = command(program, 'sandbox', "serve the state folder's sandbox cloud to other clients")
    .option('--listen <host:port>', 'where to listen', address, address('127.0.0.1:5000'))
    .action(async (flags) => (await import('./commands/sandbox.js')).sandbox(flags));
  command(sandbox, 'seed [file]', "give the sandbox your own cloud's images, flavors, networks and quotas")
    .option('--from-cloud <name>', 'copy them from this cloud of clouds.yaml, which is only read')
    .action(async (file, flags, seed) => {
      if (!file === !flags.fromCloud) seed.error('error: give either a file or --from-cloud');
      await (await import('./commands/seed.js')).seed(file, { ...seed.opts(), ...sandbox.opts() });
    });
  command(program, 'serve', "serve Heat's API")
    .option('--listen <host:port>', 'where to listen (default: 127.0.0.1:8004)', address)
    .addOption(new Option('--auth <kind>', 'how callers are checked').choices(['keystone', 'token', 'none']))
    .option('--public-url <url>', 'the address by which clients reach this service')
    .option('--cfn-listen <host:port>', 'a second port, with only what guests need and the CloudFormation API', address)
    .addOption(guestsOption())
    .option('--config <file>', 'the configuration file')
    .action(async (flags) => (await import('./commands/serve.js')).serve(flags));
}

export function buildProgram(): Command {
  const program = new Command('convect')
    .description('Turns Heat templates into running OpenStack resources, and keeps the two in step.')
    .version(createRequire(import.meta.url)('convect/package.json').version)
    .exitOverride();
  for (const add of [addChanging, addReading, addLifecycle, addTemplates, addServers]) add(program);
  return program;
}
