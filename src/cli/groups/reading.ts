import { type Command, Option } from 'commander';
import { positiveInteger } from '../arguments.js';
import { stackCommand } from '../flags.js';
import { addConsole } from './console.js';

const inspect = () => import('../commands/inspect.js');

export function addReading(program: Command): void {
  stackCommand(program, 'list', 'list the stacks').action(async (flags) => (await inspect()).list(flags));
  stackCommand(program, 'show <name>', "show a stack's status, parameters and outputs")
    .option('--timing', 'add the critical path of its newest operation')
    .action(async (name, flags) => (await inspect()).show(name, flags));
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
    .action(async (name, flags) => (await import('../commands/graph.js')).graph(name, flags));
  addConsole(program);
}
