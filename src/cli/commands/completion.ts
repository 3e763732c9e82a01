// Completion scripts, made from the declared commands. Each follows the words typed so far to a command, and offers
// what that command takes, so completing never has to start Node.js.
import type { Command, Option } from 'commander';
import type { CommonFlags } from '../options.js';
import { print, printJson } from '../output.js';

interface Entry {
  /** Such as `convect template publish`. */
  readonly path: string;
  /** Its subcommands, or the choices for its argument. */
  readonly words: readonly (readonly [word: string, description: string])[];
  readonly options: readonly Option[];
}

function entriesOf(command: Command, path = command.name()): Entry[] {
  const choices = command.registeredArguments.flatMap(({ argChoices = [] }) => argChoices);
  const words = [
    ...command.commands.map((each) => [each.name(), each.description()] as const),
    ...choices.map((choice) => [choice, ''] as const),
  ];
  const options = command.createHelp().visibleOptions(command);
  return [{ path, words, options }, ...command.commands.flatMap((each) => entriesOf(each, `${path} ${each.name()}`))];
}

const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
const flagsOf = ({ short, long }: Option): string[] => [short ?? [], long ?? []].flat();
const pathsOf = (entries: readonly Entry[]): string[] => entries.map(({ path }) => quoted(path));

/** The arms of a `case` on the command and the word before the cursor. With no choices, the shell offers files. */
function valueArms(entries: readonly Entry[], offer: (choices: readonly string[]) => string): string {
  const arms = entries.flatMap(({ path, options }) =>
    options
      .filter(({ required }) => required)
      .map((option) => {
        const patterns = flagsOf(option).map((flag) => quoted(`${path} ${flag}`));
        return `    ${patterns.join('|')}) ${offer(option.argChoices ?? [])} ;;`;
      }),
  );
  return arms.join('\n');
}

function bash(entries: readonly Entry[]): string {
  const arms = entries.map(({ path, words, options }) => {
    const names = words.map(([word]) => word).join(' ');
    return `    ${quoted(path)}) names=${quoted(names)} flags=${quoted(options.flatMap(flagsOf).join(' '))} ;;`;
  });
  return `_convect() {
  local at=convect word names flags current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD-1]}
  # Bash makes three words of --flag=value.
  if [[ $current == = ]]; then current=; elif [[ $previous == = ]]; then previous=\${COMP_WORDS[COMP_CWORD-2]}; fi
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case "$at $word" in ${pathsOf(entries).join('|')}) at="$at $word" ;; esac
  done
  case $at in
${arms.join('\n')}
  esac
  [[ $current == -* ]] && names=$flags
  case "$at $previous" in
${valueArms(entries, (choices) => `names=${quoted(choices.join(' '))}`)}
  esac
  COMPREPLY=($(compgen -W "$names" -- "$current"))
}
complete -o default -F _convect convect`;
}

function zsh(entries: readonly Entry[]): string {
  const list = (pairs: Entry['words']): string =>
    `(${pairs.map(([word, description]) => quoted(`${word}:${description}`)).join(' ')})`;
  const arms = entries.map(({ path, words, options }) => {
    const flags = options.flatMap((option) => flagsOf(option).map((flag) => [flag, option.description] as const));
    return `    ${quoted(path)}) names=${list(words)} flags=${list(flags)} ;;`;
  });
  return `#compdef convect
_convect() {
  local at=convect word
  local -a names flags
  for word in "\${(@)words[2,CURRENT-1]}"; do
    case "$at $word" in ${pathsOf(entries).join('|')}) at="$at $word" ;; esac
  done
  case $at in
${arms.join('\n')}
  esac
  [[ $PREFIX == -* ]] && names=("\${flags[@]}")
  case "$at \${words[CURRENT-1]}" in
${valueArms(entries, (choices) => `names=(${choices.map(quoted).join(' ')})`)}
  esac
  if (( $#names )); then _describe convect names; else _files; fi
}
if [[ $funcstack[1] == _convect ]]; then _convect "$@"; else compdef _convect convect; fi`;
}

function fish(entries: readonly Entry[]): string {
  const lines = entries.flatMap(({ path, words, options }) => {
    const head = `complete -c convect -n ${quoted(`__convect_at ${path}`)}`;
    return [
      ...words.map(([word, description]) => `${head} -f -a ${quoted(word)} -d ${quoted(description)}`),
      ...options.map(({ short, long, required, argChoices, description }) => {
        const value = argChoices ? `-x -a ${quoted(argChoices.join(' '))}` : required && '-r';
        const names = [short && `-s ${short.slice(1)}`, long && `-l ${long.slice(2)}`];
        return [head, ...names, value, `-d ${quoted(description)}`].filter(Boolean).join(' ');
      }),
    ];
  });
  return `function __convect_at
  set -l at convect
  for word in (commandline -opc)[2..-1]
    contains -- "$at $word" ${pathsOf(entries).join(' ')}; and set at "$at $word"
  end
  test "$at" = "$argv"
end
${lines.join('\n')}`;
}

const SHELLS = { bash, zsh, fish };

export function completion(program: Command, shell: keyof typeof SHELLS, { json }: CommonFlags): void {
  const script = SHELLS[shell](entriesOf(program));
  if (json) printJson({ script });
  else print(script);
}
