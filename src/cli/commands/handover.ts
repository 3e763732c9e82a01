// Abandoning, adopting and moving.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { locateState } from '../../runtime/runtime.js';
import { type Backend, withBackend, withGuests } from '../backend.js';
import { confirm } from '../confirm.js';
import type { GuestFlags } from '../guests.js';
import type { CommonFlags, ConfirmFlags, TemplateFlags } from '../options.js';
import { counted, notice, print, printable, printJson } from '../output.js';
import { givenParameters } from '../parameters.js';
import { printOutcome, stackJson } from '../stack-text.js';
import { inputFrom } from '../template-input.js';
import { type HeatFlags, readFromHeat } from './heat-source.js';

/** It never overwrites, and returns only once the text is on the disk. */
export async function saveNew(file: string, text: string, mode?: number): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: mode && 0o700 });
  await writeFile(file, text, { flag: 'wx', mode, flush: true }).catch((error) => {
    throw error.code === 'EEXIST' ? new Error(`${file} already exists.`) : error;
  });
}

const fileInState = ({ state }: CommonFlags, folder: string, id: string): string =>
  join(locateState({ state }).folder, folder, `${id}-${Date.now()}.json`);

export function abandon(name: string, flags: ConfirmFlags & { out?: string }): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    const count = (await stacks.resources(name)).length;
    await confirm(`forget ${name} and leave its ${counted(count, 'resource')} in the cloud`, flags, { name });
    const { id, revision, document } = await stacks.prepareAbandon(name);
    const file = flags.out ?? fileInState(flags, 'abandoned', id);
    await saveNew(file, `${document}\n`, 0o600);
    notice(`The document is in ${file}. It holds the stack's secrets.`);
    await stacks.abandon(id, revision);
    for (const { path, resource_id } of JSON.parse(document).leftovers ?? [])
      notice(`${resource_id}, an earlier ${path} that was still to be deleted, stays in the cloud too.`);
    if (flags.json || !flags.out) print(document);
  });
}

export async function showAdopted(
  { stacks }: Backend,
  id: string,
  notices: readonly string[],
  flags: CommonFlags,
  more: object = {},
): Promise<void> {
  const stack = await stacks.show(id);
  for (const text of notices) notice(text);
  if (flags.json) printJson({ ...stackJson(stack), notices, ...more });
  else printOutcome(stack);
}

/** For a shell. */
export const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

function retiring(name: string, url: string, patchFile: string): string {
  return `
Heat still has its record of ${name}, and deleting that now would delete these resources. To retire it and keep them:
  openstack stack abandon ${quoted(name)}
Where abandon is turned off, have Heat retain each resource, before you change the stack here:
  curl -f -X PATCH -H "X-Auth-Token: $(openstack token issue -f value -c id)" -H 'Content-Type: application/json' --data-binary @${quoted(patchFile)} ${quoted(url)}
and only once it is UPDATE_COMPLETE there, run "openstack stack delete".
Either way Heat keeps its records of nested stacks. Deleting one of those deletes its resources.
`;
}

interface AdoptFlags extends TemplateFlags, HeatFlags, GuestFlags {
  readonly fromHeat?: string | true;
  readonly template?: string;
}

/** Without a file, the stack comes from Heat. */
export async function adopt(name: string, file: string | undefined, given: AdoptFlags): Promise<void> {
  const flags = { ...given, parameter: await givenParameters(given), parameterFile: {} };
  const inHeat = typeof flags.fromHeat === 'string' ? flags.fromHeat : name;
  const live = file === undefined ? await readFromHeat(inHeat, flags) : undefined;
  const document = live?.document ?? (await readFile(file ?? '', 'utf8'));
  const input = flags.template ? await inputFrom(flags.template, flags) : undefined;
  const work = async (backend: Backend): Promise<void> => {
    const { id, notices } = await backend.stacks.adopt(name, document, {
      input,
      parameters: { ...input?.parameters, ...(live?.parameters ?? flags.parameter) },
    });
    if (!live) return showAdopted(backend, id, notices, flags);
    const patch = fileInState(flags, 'retiring', id);
    await saveNew(patch, live.patch, 0o600);
    await showAdopted(backend, id, [...notices, retiring(inHeat, live.url, patch)], flags, {
      retire: { url: live.url, patch },
    });
  };
  await withGuests(name, flags, work, false);
}

export function forget(name: string, path: string, flags: ConfirmFlags): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    const lost = (await stacks.forget(name, path, { dryRun: true })).filter(({ loses_data }) => loses_data);
    if (lost.length > 0) await confirm(`lose the data of ${lost.map((each) => each.path).join(', ')}`, flags, { name });
    const forgotten = await stacks.forget(name, path);
    if (flags.json) return printJson({ name, forgotten });
    for (const each of forgotten)
      print(printable(`${each.path} (${each.type}, ${each.physical_id}) is no longer managed.`));
    notice(`Nothing in the cloud was changed. Take ${path} out of the template, or the next "up" makes a new one.`);
  });
}

export function move(name: string, from: string, to: string, flags: CommonFlags & { toStack?: string }): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    const { toStack = name } = flags;
    const { notices } = await stacks.move(name, from, to, toStack);
    for (const text of notices) notice(text);
    if (flags.json) printJson({ from: { stack: name, path: from }, to: { stack: toStack, path: to }, notices });
    else
      print(
        `${from} is now ${to} in ${toStack}. Edit the template${toStack === name ? '' : 's'} to match, and run "up".`,
      );
  });
}
