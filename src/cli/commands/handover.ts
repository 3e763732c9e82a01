// Abandoning, adopting and moving.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { stateFolder } from '../../runtime/runtime.js';
import { type Backend, withBackend, withGuests } from '../backend.js';
import { confirm } from '../confirm.js';
import type { GuestFlags } from '../guests.js';
import type { CommonFlags, ConfirmFlags, TemplateFlags } from '../options.js';
import { counted, notice, print, printJson } from '../output.js';
import { printOutcome, stackJson } from '../stack-text.js';
import { inputFrom } from '../template-input.js';
import { type HeatFlags, readFromHeat } from './heat-source.js';

/** It never overwrites, and returns only once the text is on the disk. */
export async function saveNew(file: string, text: string, mode?: number): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, text, { flag: 'wx', mode, flush: true }).catch((error) => {
    throw new Error(
      error.code === 'EEXIST'
        ? `${file} already exists. Nothing was changed.`
        : `${error.message}. Nothing was changed.`,
    );
  });
}

export function abandon(name: string, flags: ConfirmFlags & { out?: string }): Promise<void> {
  return withBackend(flags, async ({ stacks, handovers }) => {
    const count = (await stacks.resources(name)).length;
    await confirm(`forget ${name} and leave its ${counted(count, 'resource')} in the cloud`, flags, { name });
    const { id, revision, document } = await handovers.prepareAbandon(name);
    const file = flags.out ?? join(stateFolder(flags.state), 'abandoned', `${id}-${Date.now()}.json`);
    await saveNew(file, `${document}\n`, 0o600);
    notice(`The document is in ${file}. It holds the stack's secrets.`);
    await handovers.abandon(id, revision);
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

const retiring = (
  name: string,
): string => `Heat still has its record of ${name}. Deleting or updating it there would change these resources.
To retire that record and keep the resources, run "openstack stack abandon ${name}". Where that is turned off, an operator
can turn it on for a moment (enable_stack_abandon), or you can follow "Retiring Heat's record" in docs/adoption.md.`;

interface AdoptFlags extends TemplateFlags, HeatFlags, GuestFlags {
  readonly fromHeat?: string | true;
  readonly template?: string;
}

export async function adopt(name: string, file: string | undefined, flags: AdoptFlags): Promise<void> {
  const inHeat = typeof flags.fromHeat === 'string' ? flags.fromHeat : name;
  const { document, parameters } =
    file === undefined
      ? await readFromHeat(inHeat, flags)
      : { document: await readFile(file, 'utf8'), parameters: flags.parameter };
  const input = flags.template ? await inputFrom(flags.template, flags) : undefined;
  const work = async (backend: Backend): Promise<void> => {
    const { id, notices } = await backend.handovers.adopt(name, document, { input, parameters });
    await showAdopted(backend, id, file === undefined ? [...notices, retiring(inHeat)] : notices, flags);
  };
  await withGuests(name, flags, work, false);
}

export function move(name: string, from: string, to: string, flags: CommonFlags & { toStack?: string }): Promise<void> {
  return withBackend(flags, async ({ handovers }) => {
    const { toStack = name } = flags;
    const { notices } = await handovers.move(name, from, to, toStack);
    for (const text of notices) notice(text);
    if (flags.json) printJson({ from: { stack: name, path: from }, to: { stack: toStack, path: to }, notices });
    else
      print(
        `${from} is now ${to} in ${toStack}. Edit the template${toStack === name ? '' : 's'} to match, and run "up".`,
      );
  });
}
