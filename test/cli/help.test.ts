import { expect, test } from 'vitest';
import { buildProgram } from '../../src/cli/program.js';

const leavesOf = (command) => (command.commands.length === 0 ? [command] : command.commands.flatMap(leavesOf));

test("each command's help has an example, with only flags that it takes", () => {
  for (const command of leavesOf(buildProgram())) {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    const [usage, example] = help.split('Example:');
    expect(example, usage).toContain(command.name());
    for (const flag of example.match(/(?<= )--?[\w-]+/g) ?? []) expect(usage).toMatch(new RegExp(` ${flag}[ ,]`));
  }
});
