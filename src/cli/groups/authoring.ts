import { type Command, Option } from 'commander';
import { command } from '../flags.js';

export function addAuthoring(program: Command): void {
  const typescript = () => import('../commands/typescript.js');
  command(program, 'init [dir]', 'start a project, with a test')
    .addOption(
      new Option('--language <language>', 'what the stack is written in').choices(['yaml', 'ts']).default('yaml'),
    )
    .action(async (folder, flags) => (await import('../commands/init.js')).init(folder, flags));
  command(program, 'test [paths...]', 'run the tests in these files and folders, each on a fresh sandbox')
    .option('--junit <file>', 'also write the results as JUnit XML')
    .action(async (paths, flags) => (await import('../commands/test.js')).test(paths, flags));
  command(program, 'synth <program>', 'print the HOT that a TypeScript program makes')
    .option('--out <file>', 'write it there, with the templates of nested components beside it')
    .action(async (file, flags) => (await typescript()).synth(file, flags));
  command(program, 'convert <template>', 'turn HOT into a TypeScript program')
    .option('--out <program>', 'the file to write (default: print it)')
    .option('--force', 'overwrite that file')
    .action(async (file, flags) => (await typescript()).convert(file, flags));
  command(program, 'bindings <source>', "write a typed constructor for a template, or for a plugin's type")
    .option('--out <module>', 'the file to write (default: print it)')
    .option('--type <type>', 'the type that the template stands for, to write in place of its path')
    .action(async (source, flags) => (await typescript()).bindings(source, flags));
}
