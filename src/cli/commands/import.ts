// Writes a template for what the project has, and adopts it.

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../app/index.js';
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

const FILE = 'template.yaml';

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
    const { template, document, notices, ...report } = await stacks.findUnmanaged({
      ids: flags.id,
      tags: flags.tag,
      managedElsewhere,
    });
    for (const { kind, name: called, id, reason } of report.left_out)
      notice(`Left out the ${kind} ${called ? `${called} (${id})` : id}. ${reason}`);
    if (report.resources.length === 0) throw new CommandFailure('There is nothing to import.', report);
    await saveAndAdopt(backend, name, flags, { template, document, notices, report });
  });
}

interface Found {
  readonly template: string;
  readonly document: string;
  readonly parameters?: Record<string, Json>;
  readonly notices: readonly string[];
  /** For `--json`. */
  readonly report: Readonly<Record<string, unknown>> & { readonly resources: readonly unknown[] };
}

/** If the adoption fails, the template is removed again. */
export async function saveAndAdopt(
  backend: Backend,
  name: string,
  flags: ImportFlags,
  { template, document, parameters, notices, report }: Found,
): Promise<void> {
  const file = join(flags.out, FILE);
  await saveNew(file, template);
  const told = [`Wrote ${counted(report.resources.length, 'resource')} to ${file}.`, ...notices];
  if (flags.dryRun)
    return flags.json ? printJson({ notices: told, template: file, ...report }) : notice(told.join('\n'));
  const adopted = await backend.stacks
    .adopt(name, document, { input: { template: FILE, files: { [FILE]: template } }, parameters })
    .catch(async (error) => {
      await rm(file);
      throw error;
    });
  await showAdopted(backend, adopted.id, [...adopted.notices, ...told], flags, { template: file, ...report });
}
