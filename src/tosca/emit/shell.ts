// Shell scripts that carry files to a server. They need only a POSIX shell, `base64` and `timeout` there.
import { posix } from 'node:path';
import type { Data } from '../read/data.js';
import { type PlacedFile, runnable, type Script, type SourceFile, type Texts } from './scripts.js';

const START = ['#!/bin/sh', 'set -eu'];
/** How long a script that has passed its timeout gets to end, before it is killed. */
const GRACE_SECONDS = 10;

const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

function textOf({ name, file }: SourceFile, texts: Texts): string {
  const text = texts.get(file);
  if (typeof text !== 'string') return name.fail(`Cannot read ${file}: ${text?.message}`);
  return /[\0\uFFFD]/.test(text) ? name.unsupported('a file that is not UTF-8 text', 'Have a script fetch it.') : text;
}

/** The text goes as base64, so that nothing in it can end the here-document. */
function writing(path: string, text: string): string[] {
  const lines =
    Buffer.from(text)
      .toString('base64')
      .match(/.{1,76}/g) ?? [];
  return [
    `mkdir -p ${quoted(posix.dirname(path))}`,
    `base64 -d > ${quoted(path)} <<'END_OF_FILE'`,
    ...lines,
    'END_OF_FILE',
  ];
}

export const placingScript = (files: readonly PlacedFile[], texts: Texts): string =>
  [...START, 'umask 022', ...files.flatMap((each) => writing(each.path, textOf(each, texts))), ''].join('\n');

/** Whether an operation asks for more than the agent's own tools do. */
export const needsLauncher = ({ dependencies, timeout }: Script): boolean =>
  dependencies.length > 0 || timeout !== undefined;

/** By path: each file lies beside the script, and one from a folder below the script's also lies in that folder. */
function layoutOf(script: Script, texts: Texts): Map<string, string> {
  const folder = `${posix.dirname(script.file)}/`.replace(/^\.\/$/, '');
  const layout = new Map([[posix.basename(script.file), runnable(script.file, textOf(script, texts))]]);
  const isBelow = ({ file }: SourceFile): boolean =>
    file.startsWith(folder) && !/^(\.\.)?\//.test(file.slice(folder.length));
  for (const each of script.dependencies.filter(isBelow))
    layout.set(each.file.slice(folder.length), textOf(each, texts));
  for (const each of script.dependencies) {
    const [base, text] = [posix.basename(each.file), textOf(each, texts)];
    if (!layout.has(base)) layout.set(base, text);
    else if (!isBelow(each) && layout.get(base) !== text)
      each.name.fail(`The operation has another file named ${base}`);
  }
  return layout;
}

/** The inputs of a launcher, which passes them on as the agent's own tool would. */
export function launcherInputs({ group }: Script, inputs: Map<string, Data>): Map<string, Data> {
  if (group === 'ansible') return new Map([['tosca_inputs', inputs]]);
  return group === 'puppet' ? new Map(Array.from(inputs, ([name, value]) => [`FACTER_${name}`, value])) : inputs;
}

/** Runs an operation in a folder of its own, with the files that it depends on, and within its timeout. */
export function launcherOf(script: Script, texts: Texts): string {
  const { group, timeout } = script;
  const main = quoted(`./${posix.basename(script.file)}`);
  const [preparation, command] = {
    script: [[], main],
    ansible: [
      ['printf %s "$tosca_inputs" > .inputs.json'],
      `ansible-playbook -i localhost, --connection=local -e @.inputs.json -e "heat_outputs_path=$heat_outputs_path" ${main}`,
    ],
    puppet: [
      ['export FACTER_heat_outputs_path="$heat_outputs_path"'],
      `puppet apply --color=false --detailed-exitcodes ${main}`,
    ],
  }[group] as [string[], string];
  return [
    ...START,
    // /tmp may be mounted noexec, where the agent's own folder cannot be.
    'tosca_folder=$(mktemp -d "$PWD/tosca.XXXXXX")',
    `trap 'rm -rf "$tosca_folder"' EXIT`,
    'cd "$tosca_folder"',
    ...[...layoutOf(script, texts)].flatMap(([path, text]) => writing(`./${path}`, text)),
    'chmod -R u+x .',
    ...preparation,
    'tosca_status=0',
    `${timeout ? `timeout -k ${GRACE_SECONDS} ${timeout} ` : ''}${command} || tosca_status=$?`,
    ...(timeout ? [`[ $tosca_status -ne 124 ] || echo 'The operation passed its timeout of ${timeout} s.' >&2`] : []),
    // Puppet exits with 2 when it has made changes.
    ...(group === 'puppet' ? ['[ $tosca_status -ne 2 ] || tosca_status=0'] : []),
    'exit $tosca_status',
    '',
  ].join('\n');
}
