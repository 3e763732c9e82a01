// `tosca solve`, and the solving that `validate`, `plan` and `up` need.

import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { solveTosca } from '../../authoring/tosca/solve.js';
import { packOrigins } from '../../loader/input.js';
import { parseDocument } from '../../template/index.js';
import { withBackend } from '../backend.js';
import { notice, print, printJson, showDiagnostics } from '../output.js';
import { cloudOf, optionsOf, type ToscaFlags } from '../solve-tosca.js';
import { sourceFrom } from '../template-input.js';
import { requireValid } from './check.js';

export async function solve(file: string, flags: ToscaFlags & { out?: string }): Promise<void> {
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
