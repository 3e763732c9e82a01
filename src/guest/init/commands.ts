import { homedir } from 'node:os';
import { asText, type Field } from '../fields.js';
import { log } from '../log.js';
import { failureOf, run } from '../programs.js';
import type { Section } from './step.js';

/** Text is a line for the shell, and a list is a program with its arguments. */
function wordsOf(field: Field): string[] {
  return Array.isArray(field.value) ? field.texts() : ['/bin/sh', '-c', field.text()];
}

export const commands: Section = (section) =>
  section.entries().map(([name, command]) => {
    const words = wordsOf(command.at('command'));
    const test = command.at('test').isAbsent ? undefined : wordsOf(command.at('test'));
    const ignoresErrors = command.at('ignoreErrors').flag();
    const variables = command.at('env').entries();
    const cwd = command.at('cwd').optionalText();
    const options = {
      cwd: cwd?.replace(/^~(?=\/|$)/, homedir),
      env:
        variables.length > 0
          ? Object.fromEntries(variables.map(([key, { value }]) => [key, asText(value)]))
          : undefined,
    };
    return async (changes) => {
      if (test && (await run(test, options)).code !== 0) return log(`Skipping the command ${name}: its test failed`);
      log(`Running the command ${name}`);
      const outcome = await run(words, options);
      if (outcome.code === 0) {
        const output = (outcome.stdout + outcome.stderr).trimEnd();
        if (output) log(output);
        changes.add('commands', name);
      } else if (ignoresErrors) log(failureOf(`The command ${name}, whose errors are ignored,`, outcome));
      else throw new Error(failureOf(`The command ${name}`, outcome));
    };
  });
