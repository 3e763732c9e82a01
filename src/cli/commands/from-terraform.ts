// Writes templates for what a Terraform state manages, and adopts it. Neither the cloud nor that state is changed.
import { readFile } from 'node:fs/promises';
import { messageOf } from '../../app/index.js';
import { programFor } from '../../authoring/convert.js';
import { dumpTemplate, fromPlain, type Json, type ValueMap } from '../../template/index.js';
import {
  draftOf,
  questionOf,
  ROOT_FILE,
  readState,
  type Selection,
  type State,
  select,
  type Written,
  writeTemplates,
} from '../../terraform/index.js';
import { withBackend } from '../backend.js';
import type { CommonFlags } from '../options.js';
import { CommandFailure } from '../output.js';
import { quoted } from './handover.js';
import { saveAndAdopt } from './import.js';

interface TerraformFlags extends CommonFlags {
  readonly fromTerraform: string;
  readonly out: string;
  readonly typescript?: boolean;
  readonly dryRun?: boolean;
}

/** PowerShell's `>` writes UTF-16. */
function textOf(bytes: Buffer): string {
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8').decode(bytes);
}

async function stateIn(file: string): Promise<State> {
  try {
    return readState(textOf(await readFile(file)));
  } catch (error) {
    throw new CommandFailure(`${file} cannot be read. ${messageOf(error)}`);
  }
}

/** The root comes first. A program cannot be a nested template, so those are YAML in any case. */
function filesOf({ templates }: Written, { typescript }: TerraformFlags): [name: string, text: string][] {
  return Array.from(templates, ([name, template]) =>
    typescript && name === ROOT_FILE
      ? ['template.ts', programFor(fromPlain(template) as ValueMap)]
      : [name, dumpTemplate(fromPlain(template))],
  );
}

const lettingGo = ({ taken }: Selection): string => `
Terraform still believes that it owns these resources, and "destroy" would delete them. To make it let go, run
  terraform state rm ${taken.map(quoted).join(' \\\n    ')}
and then take them out of its files. With OpenTofu the command is "tofu state rm".
`;

export async function adoptFromTerraform(name: string, flags: TerraformFlags): Promise<void> {
  const state = await stateIn(flags.fromTerraform);
  const selection = select(state);
  const { chosen, taken, left } = selection;
  const leftNotices = left.map(({ address, reason }) => `Left to Terraform: ${address}. ${reason}`);
  if (chosen.length === 0)
    throw new CommandFailure(['The state has nothing that Convect can adopt.', ...leftNotices].join('\n'), { left });
  await withBackend(flags, async (backend) => {
    const found = await backend.stacks.findUnmanaged(questionOf(state, selection));
    const draft = draftOf(state, selection, { ...found, template: JSON.parse(found.document).template });
    const written = writeTemplates(draft);
    await saveAndAdopt(backend, name, flags, {
      files: filesOf(written, flags),
      document: JSON.stringify({ template: {}, resources: written.entries }),
      parameters: written.parameters as Record<string, Json>,
      notices: [
        ...draft.notices,
        ...found.left_out.map(({ kind, id, reason }) => `Left out the ${kind} ${id}. ${reason}`),
        ...leftNotices,
        ...(flags.dryRun ? [] : [lettingGo(selection)]),
      ],
      report: { resources: written.resources, taken, left },
    });
  });
}
