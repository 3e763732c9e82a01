// `synth`, `convert` and `bindings`.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as authoring from '../../authoring/convert.js';
import { runProgram } from '../../authoring/program-input.js';
import type { MadeTemplate } from '../../dsl/synth/index.js';
import { isProgram } from '../../loader/input.js';
import { loadPlugins } from '../../plugin-host/load.js';
import { dumpTemplate, type Value } from '../../template/index.js';
import type { CommonFlags } from '../options.js';
import { notice, print, printJson } from '../output.js';

type OutFlags = CommonFlags & { readonly out?: string };

function save(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  notice(`Wrote ${file}.`);
}

function requireProgram(file: string | undefined): void {
  if (file !== undefined && !isProgram(file)) throw new Error(`The name of a program must end in .ts, unlike ${file}.`);
}

function deliver(code: string, { out, json }: OutFlags): void {
  if (out !== undefined) save(out, code);
  if (json) printJson(out === undefined ? { code } : { files: [out] });
  else if (out === undefined) print(code.trimEnd());
}

export async function synth(program: string, { out, json }: OutFlags): Promise<void> {
  requireProgram(program);
  if (out !== undefined && isProgram(out)) throw new Error(`--out takes the name of a template, unlike ${out}.`);
  const { folder, templates } = await runProgram(program);
  const beside = new Set(templates.map(({ file }) => file));
  const [root, ...nested] = templates;
  const placed = ({ document }: MadeTemplate): Value =>
    out === undefined ? document : authoring.moved(document, folder, dirname(out), beside);
  if (out !== undefined) {
    for (const each of templates) save(each.file ? join(dirname(out), each.file) : out, dumpTemplate(placed(each)));
  } else if (nested.length > 0)
    notice(`It needs ${nested.map(({ file }) => file).join(', ')}. To write all, give --out.`);
  if (json) printJson(placed(root));
  else if (out === undefined) print(dumpTemplate(root.document).trimEnd());
}

export async function convert(template: string, flags: OutFlags & { readonly force?: boolean }): Promise<void> {
  const { out, force } = flags;
  requireProgram(out);
  if (out !== undefined && !force && existsSync(out)) throw new Error(`${out} exists. To overwrite it, give --force.`);
  deliver(await authoring.convert(template, out ?? 'program.ts'), flags);
}

export async function bindings(source: string, flags: OutFlags & { readonly type?: string }): Promise<void> {
  requireProgram(flags.out);
  const plugins = await loadPlugins(flags.plugins);
  deliver(await authoring.bindings(source, flags.out ?? 'bindings.ts', plugins, flags.type), flags);
}
