// `tosca solve`, and the solving that `validate`, `plan` and `up` need.

import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { localAccess, runnerFor } from '../../app/index.js';
import type { ToscaSource } from '../../authoring/tosca/files.js';
import { readPrices } from '../../authoring/tosca/offer.js';
import { type SolvedTosca, solveTosca, type ToscaOptions } from '../../authoring/tosca/solve.js';
import { packOrigins } from '../../loader/input.js';
import { connect, findCloudConfig } from '../../openstack/index.js';
import type { Cloud } from '../../plugin/index.js';
import { parseDocument } from '../../template/index.js';
import { type Backend, withBackend } from '../backend.js';
import type { PlanFlags, TemplateFlags } from '../options.js';
import { notice, print, printJson, showDiagnostics } from '../output.js';
import { sourceFrom } from '../template-input.js';
import { requireValid } from './check.js';

type Flags = TemplateFlags & PlanFlags;

async function cloudOf({ runtime }: Backend, flags: Flags, name?: string): Promise<Cloud> {
  if (runtime) {
    const access = localAccess(
      runtime,
      flags.cloud,
      name === undefined
        ? () => notice("Solving for the sandbox's offer. For a real cloud's, give --cloud or set OS_CLOUD.")
        : undefined,
    );
    const stack = name === undefined ? undefined : await runnerFor(runtime, access)('findStack', { id: name, name });
    return (await access.caller(stack)).cloud;
  }
  const config = findCloudConfig({ name: flags.cloud, env: process.env });
  if (!config)
    throw new Error("TOSCA is solved here, from the cloud's flavors and images. With --server, give --cloud too.");
  return connect(config);
}

async function optionsOf(flags: Flags, backend: Backend | undefined): Promise<ToscaOptions> {
  return {
    parameters: flags.parameter,
    unset: flags.unset,
    use: flags.use,
    templates: backend?.stacks,
    prices: flags.prices === undefined ? undefined : await readPrices(flags.prices),
    skipQuotas: flags.quotaCheck === false,
  };
}

/** Without a stack's name it gives a draft, for which no cloud is asked. */
export async function solveFor(
  source: ToscaSource,
  flags: Flags,
  backend?: Backend,
  name?: string,
): Promise<SolvedTosca> {
  const options = await optionsOf(flags, backend);
  if (!backend || name === undefined) return solveTosca(source, options);
  return solveTosca(source, {
    ...options,
    cloud: await cloudOf(backend, flags, name),
    stack: { name, stacks: backend.stacks },
  });
}

export async function solve(file: string, flags: Flags & { out?: string }): Promise<void> {
  const source = await sourceFrom(file, flags);
  if ('template' in source) throw new Error(`${file} is not TOSCA: it has no tosca_definitions_version.`);
  await withBackend(flags, async (backend) => {
    const options = { ...(await optionsOf(flags, backend)), cloud: await cloudOf(backend, flags) };
    const { input, generated, warnings } = await solveTosca(source, options);
    const { valid, diagnostics } = await backend.stacks.validate(
      packOrigins({ ...input, parameters: undefined, environments: [] }),
    );
    requireValid({ valid, diagnostics }, true);
    showDiagnostics([...warnings, ...diagnostics]);
    const [template = '', ...nested] = generated;
    const text = input.files[template] ?? '';
    if (flags.out !== undefined) {
      await mkdir(flags.out, { recursive: true });
      await writeFile(join(flags.out, 'template.yaml'), text);
      for (const name of nested) await writeFile(join(flags.out, name), input.files[name] ?? '');
    } else if (nested.length > 0) notice(`This template nests ${nested.join(', ')}. Give --out DIR to write them all.`);
    if (flags.json) printJson(parseDocument(text, template, () => {}));
    else print(flags.out === undefined ? text.trimEnd() : `Wrote ${join(flags.out, 'template.yaml')}.`);
  });
}
