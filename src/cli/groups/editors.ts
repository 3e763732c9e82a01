import { Argument, type Command } from 'commander';
import { collect } from '../arguments.js';
import { command } from '../flags.js';

export function addEditors(program: Command): void {
  const editors = () => import('../commands/editors.js');
  command(program, 'lsp', 'run the language server, for an editor')
    .requiredOption('--stdio', 'speak on standard input and output')
    .option('-e, --environment <file>', 'an environment for every template (default: those nearby)', collect)
    .option('--clientProcessId <pid>', 'end when that process does')
    .action(async (flags) => (await editors()).lsp(flags));
  command(program, 'schema', 'print a JSON Schema of templates, for editors with no language server').action(
    async (flags) => (await editors()).schema(flags),
  );
  command(program, 'completion', "print a shell's completion script")
    .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']))
    .action(async (shell, flags) => (await import('../commands/completion.js')).completion(program, shell, flags));
}
