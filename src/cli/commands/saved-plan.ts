// The files of `plan --out` and `up --plan`.
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { ResultOf } from '../../app/index.js';
import { type Backend, withGuests } from '../backend.js';
import { showBeforeApply } from '../consent.js';
import type { ApplyFlags } from '../options.js';
import { notice } from '../output.js';
import { readText } from '../read-text.js';
import { watch } from '../watch.js';

type Shown = ResultOf<'showSaved'>;

export async function savePlan(name: string, file: string, text: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  await writeFile(file, text);
  notice(`The plan is saved. To apply it: convect up ${name} --plan ${file}`);
}

export async function readSaved({ stacks }: Backend, name: string, file: string): Promise<[Shown, text: string]> {
  const text = await readText(file);
  const shown = await stacks.showSaved(name, text).catch((error) => {
    error.message = `${file}: ${error.message}`;
    throw error;
  });
  return [shown, text];
}

/** Throws unless the plan can be applied, or has been. */
export async function checkSaved(backend: Backend, name: string, file: string): Promise<Shown['standing']> {
  const [{ standing }] = await readSaved(backend, name, file);
  if (standing !== 'stale') return standing;
  throw new Error(
    `${file} is stale: the stack ${name} has changed since it was made. Nothing was changed. Plan again.`,
  );
}

/** Whoever gives the file has agreed to what it shows, so nothing is asked. */
export function applySaved(name: string, file: string, flags: ApplyFlags): Promise<void> {
  return withGuests(name, flags, async (backend) => {
    const [shown, text] = await readSaved(backend, name, file);
    const started = await backend.stacks.applySaved(name, text);
    showBeforeApply(shown);
    await watch(backend, name, started, flags, { changes: shown.changes });
  });
}
