// Writes a template for what the project has, and adopts it.

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../app/index.js';
import { loadInput } from '../../authoring/load-input.js';
import type { Json } from '../../template/index.js';
import { type Backend, withBackend } from '../backend.js';
import { CommandFailure, counted, notice, print, printable, printJson } from '../output.js';
import { saveNew, showAdopted } from './handover.js';
import { type HeatFlags, withHeat } from './heat-source.js';

interface ImportFlags extends HeatFlags {
  readonly out: string;
  readonly id?: string[];
  readonly tag?: string[];
  readonly dryRun?: boolean;
  readonly ignoreHeat?: boolean;
}

/** A stack that took over Heat's resources unawares would delete them with its own, so a silent Heat stops the import. */
async function managedByHeat(flags: ImportFlags): Promise<Record<string, string> | undefined> {
  if (flags.ignoreHeat) return undefined;
  return withHeat(flags, (heat) => heat.managedIds()).catch((error) => {
    const next = 'Try again, give --heat-url, or give --ignore-heat if no stack of Heat manages these resources.';
    throw new CommandFailure(`Heat could not be asked what its stacks manage. ${messageOf(error)}\n${next}`);
  });
}

export async function importOne(name: string, id: string, path: string, flags: ImportFlags): Promise<void> {
  const managedElsewhere = await managedByHeat(flags);
  const { dryRun } = flags;
  const imported = await withBackend(flags, ({ stacks }) =>
    stacks.importOne(name, id, path, { managedElsewhere, dryRun }),
  );
  if (flags.json) return printJson({ name, path, ...imported });
  const { type, definition, notices } = imported;
  const advice = definition ? ' Add this to the resources of its template, and run "plan":' : '';
  notice([...notices, `${id} ${dryRun ? 'would be' : 'is now'} ${path} (${type}) in ${name}.${advice}`].join('\n'));
  if (definition) print(printable(definition.trimEnd()));
}

export async function importResources(name: string, flags: ImportFlags): Promise<void> {
  const managedElsewhere = await managedByHeat(flags);
  await withBackend(flags, async (backend) => {
    const { stacks } = backend;
    const { template, document, notices, resources, left_out } = await stacks.findUnmanaged({
      ids: flags.id,
      tags: flags.tag,
      managedElsewhere,
    });
    const report = { resources, left_out };
    for (const { kind, name: called, id, reason } of left_out)
      notice(`Left out the ${kind} ${called ? `${called} (${id})` : id}. ${reason}`);
    if (report.resources.length === 0) throw new CommandFailure('There is nothing to import.', report);
    await saveAndAdopt(backend, name, flags, { files: [['template.yaml', template]], document, notices, report });
  });
}

interface Found {
  /** The root template comes first. */
  readonly files: readonly (readonly [name: string, text: string])[];
  readonly document: string;
  readonly parameters?: Record<string, Json>;
  readonly notices: readonly string[];
  /** For `--json`. */
  readonly report: Readonly<Record<string, unknown>> & { readonly resources: readonly unknown[] };
}

/** If the adoption fails, the files are removed again. */
export async function saveAndAdopt(
  backend: Backend,
  name: string,
  flags: ImportFlags,
  { files, document, parameters, notices, report }: Found,
): Promise<void> {
  const saved: string[] = [];
  async function work(): Promise<{ id: string; notices: readonly string[] } | undefined> {
    for (const [file, text] of files) {
      await saveNew(join(flags.out, file), text);
      saved.push(join(flags.out, file));
    }
    if (flags.dryRun) return undefined;
    return backend.stacks.adopt(name, document, { input: await loadInput(saved[0] as string), parameters });
  }
  const adopted = await work().catch(async (error) => {
    await Promise.all(saved.map((file) => rm(file)));
    throw error;
  });
  const told = [`Wrote ${counted(report.resources.length, 'resource')} to ${saved.join(', ')}.`, ...notices];
  const whole = { template: saved[0], ...report };
  if (adopted) return showAdopted(backend, adopted.id, [...adopted.notices, ...told], flags, whole);
  return flags.json ? printJson({ notices: told, ...whole }) : notice(told.join('\n'));
}
