// Writes a template for what the project has, and adopts it.

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '../../app/index.js';
import { withBackend } from '../backend.js';
import { CommandFailure, counted, notice, print, printable, printJson } from '../output.js';
import { saveNew, showAdopted } from './handover.js';
import { type HeatFlags, withHeat } from './heat-source.js';

interface ImportFlags extends HeatFlags {
  readonly out: string;
  readonly id?: string[];
  readonly tag?: string[];
  readonly dryRun?: boolean;
}

const FILE = 'template.yaml';

function managedByHeat(flags: HeatFlags, warnings: string[]): Promise<Record<string, string> | undefined> {
  return withHeat(flags, (heat) => heat.managedIds()).catch((error) => {
    if (flags.heatUrl) throw error;
    warnings.push(
      `warning: the catalog's Heat could not be asked, so what its stacks manage is not left out. ${messageOf(error)}`,
    );
    return undefined;
  });
}

export async function importOne(name: string, id: string, path: string, flags: ImportFlags): Promise<void> {
  const warnings: string[] = [];
  const managedElsewhere = await managedByHeat(flags, warnings);
  const { dryRun } = flags;
  const imported = await withBackend(flags, ({ stacks }) =>
    stacks.importOne(name, id, path, { managedElsewhere, dryRun }),
  );
  const notices = [...imported.notices, ...warnings];
  if (flags.json) return printJson({ name, path, ...imported, notices });
  const { type, definition } = imported;
  const advice = definition ? ' Add this to the resources of its template, and run "plan":' : '';
  notice([...notices, `${id} ${dryRun ? 'would be' : 'is now'} ${path} (${type}) in ${name}.${advice}`].join('\n'));
  if (definition) print(printable(definition.trimEnd()));
}

export async function importResources(name: string, flags: ImportFlags): Promise<void> {
  const warnings: string[] = [];
  const managedElsewhere = await managedByHeat(flags, warnings);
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

    const file = join(flags.out, FILE);
    await saveNew(file, template);
    const told = [...notices, ...warnings, `Wrote ${counted(report.resources.length, 'resource')} to ${file}.`];
    if (flags.dryRun)
      return flags.json ? printJson({ notices: told, template: file, ...report }) : notice(told.join('\n'));
    const adopted = await stacks
      .adopt(name, document, { input: { template: FILE, files: { [FILE]: template } } })
      .catch(async (error) => {
        await rm(file);
        throw error;
      });
    await showAdopted(backend, adopted.id, [...adopted.notices, ...told], flags, { template: file, ...report });
  });
}
