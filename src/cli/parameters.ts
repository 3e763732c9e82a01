// Parameters that stay off the command line: those from files, from variables and from a prompt.
import type { PlanReport } from '../app/index.js';
import type { StackInput } from '../runtime/index.js';
import { parseDocument, readTemplate } from '../template/index.js';
import type { TemplateFlags } from './options.js';
import { readText } from './read-text.js';
import { terminalUser } from './terminal-user.js';

const PREFIX = 'CONVECT_PARAM_';

type Parameters = Record<string, string>;

/** Editors and `echo` end a password with a line break. A value of several lines, such as a key, needs its last one. */
async function valueIn(file: string): Promise<string> {
  const text = await readText(file);
  if (text.trim() === '') throw new Error(`The parameter file ${file} is empty.`);
  if (text.trimEnd().includes('\n')) return text;
  const [line = ''] = text.split('\n');
  if (line === line.trimEnd()) return line;
  throw new Error(
    `The value in ${file} ends with a space. Remove it, or if it is meant, give the value in a ${PREFIX}NAME variable.`,
  );
}

/** One job may set variables for several stacks, so a stack takes only those that its template declares. */
function fromVariables({ template, files }: StackInput, given: Parameters): Parameters {
  const { env } = process;
  if (!Object.keys(env).some((variable) => variable.startsWith(PREFIX))) return {};
  const document = parseDocument(files[template] ?? '', template, () => {});
  const declared = document === undefined ? undefined : readTemplate(document, template, () => {})?.parameters;
  const entries = Array.from(declared?.keys() ?? [], (name) => {
    const spellings = [name, name.replace(/\W/g, '_').toUpperCase()];
    const variable = spellings.map((each) => PREFIX + each).find((each) => env[each] !== undefined);
    if (variable === undefined || Object.hasOwn(given, name)) return [];
    // That is what a CI job gets for a secret that is not defined, and it must not become the password.
    if (env[variable] === '') throw new Error(`${variable} is empty. For an empty value, give -P ${name}=`);
    return [[name, env[variable]]];
  });
  return Object.fromEntries(entries.flat());
}

/** Those of `-P` and `--parameter-file`, and then those of variables that the input's template declares. */
export async function givenParameters(
  { parameter = {}, parameterFile = {} }: TemplateFlags,
  input?: StackInput,
): Promise<Parameters> {
  const entries = Object.entries(parameter);
  for (const [name, file] of Object.entries(parameterFile)) {
    if (Object.hasOwn(parameter, name)) throw new Error(`Both -P and --parameter-file give "${name}".`);
    entries.push([name, await valueIn(file)]);
  }
  const given = Object.fromEntries(entries);
  return { ...(input && fromVariables(input, given)), ...given };
}

/** Gives nothing if there is no terminal, or if the user gives up. */
export async function askFor(missing: PlanReport['missing']): Promise<Parameters | undefined> {
  const { ask } = terminalUser();
  if (!ask || !missing) return undefined;
  const answers: [string, string][] = [];
  for (const { name, hidden } of missing) {
    const answer = await ask(`The parameter ${name}`, hidden);
    if (!answer) return undefined;
    answers.push([name, answer]);
  }
  return Object.fromEntries(answers);
}
