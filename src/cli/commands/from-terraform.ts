// Writes a template for what a Terraform state manages, and adopts it. Neither the cloud nor that state is changed.
import { readFile } from 'node:fs/promises';
import { messageOf } from '../../app/index.js';
import { dumpYaml, fromPlain, type Json } from '../../template/index.js';
import { completed, readState, type Sorted, type State, sorted } from '../../terraform/index.js';
import { withBackend } from '../backend.js';
import type { CommonFlags } from '../options.js';
import { CommandFailure } from '../output.js';
import { quoted } from './handover.js';
import { saveAndAdopt } from './import.js';

interface TerraformFlags extends CommonFlags {
  readonly fromTerraform: string;
  readonly out: string;
  readonly dryRun?: boolean;
}

async function stateIn(file: string): Promise<State> {
  try {
    return readState(new TextDecoder().decode(await readFile(file)));
  } catch (error) {
    throw new CommandFailure(`${file} cannot be read. ${messageOf(error)}`);
  }
}

function noticesOf({ resources }: State, { taken, left }: Sorted): string[] {
  const generated = resources.filter(({ address, attributes }) => attributes.private_key && taken.includes(address));
  return [
    ...left.map(({ address, reason }) => `Left to Terraform: ${address}. ${reason}`),
    ...generated.map(({ address }) => `${address}: its private key is only in Terraform's state. Save it first.`),
  ];
}

const lettingGo = ({ taken }: Sorted): string => `
Terraform still believes that it owns these resources, and "destroy" would delete them. To make it let go, run
  terraform state rm ${taken.map(quoted).join(' \\\n    ')}
and then take them out of its files. With OpenTofu the command is "tofu state rm".
`;

export async function adoptFromTerraform(name: string, flags: TerraformFlags): Promise<void> {
  const state = await stateIn(flags.fromTerraform);
  const parts = sorted(state);
  const { wanted, taken, left } = parts;
  if (wanted.length === 0) throw new CommandFailure('The state has nothing that Convect can adopt.', { left });
  await withBackend(flags, async (backend) => {
    const found = await backend.stacks.findUnmanaged({ exactly: [...wanted] });
    const document = JSON.parse(found.document);
    // An attachment has its volume's id, and a set of routes its router's.
    const owners = found.resources.filter(({ type }) => !/VolumeAttachment|ExtraRouteSet/.test(type));
    const names = new Map(owners.map(({ name: own, physical_id }) => [physical_id, own]));
    const { template, parameters } = completed(document.template, state, names);
    await saveAndAdopt(backend, name, flags, {
      template: dumpYaml(fromPlain(template)),
      document: JSON.stringify({ ...document, template }),
      parameters: parameters as Record<string, Json>,
      notices: [...found.notices, ...noticesOf(state, parts), ...(flags.dryRun ? [] : [lettingGo(parts)])],
      report: { resources: found.resources, taken, left },
    });
  });
}
