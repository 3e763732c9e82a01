// Reads the files that a user has chosen, and works out the part that each plays.
import type { StackInput } from '../../loader/input.js';

/** A service's default limit on a request. */
const MAX_BYTES = 12 * 2 ** 20;
const TEMPLATE = /\b(heat_template_version|AWSTemplateFormatVersion|HeatTemplateFormatVersion)["']?\s*:/;
const ENVIRONMENT = /(^|^\s*"|[{,]\s*")(parameters|parameter_defaults|resource_registry|event_sinks)["']?\s*:/m;
const NO_ENVIRONMENT = /\.test\.ya?ml$|\.[cm]?[jt]s$|\.md$/;
const LEFT_OUT = /(^|\/)(\.|node_modules\/)/;

type Texts = Readonly<Record<string, string>>;

export interface ChosenFiles {
  readonly template: string;
  readonly environments: readonly string[];
  readonly files: Texts;
  /** The files that were chosen one by one, whose folders a browser does not tell. */
  readonly loose: readonly string[];
  /** The files that are not UTF-8 text, or too large. They matter only if a template names one. */
  readonly unreadable: readonly string[];
}

const pathOf = (file: File): string => file.webkitRelativePath.replace(/^[^/]*\//, '') || file.name;
const lastPartOf = (path: string): string => path.replace(/^.*\//, '');

async function textOf(file: File): Promise<string | undefined> {
  if (file.size > MAX_BYTES) return undefined;
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** The likeliest is a template that no other template or environment names. */
function mainOf(files: Texts): string {
  const templates = Object.keys(files).filter((name) => TEMPLATE.test(files[name] ?? ''));
  const others = [...templates, ...environmentsIn(files)];
  const isNamed = (name: string): boolean =>
    others.some((other) => other !== name && files[other]?.includes(lastPartOf(name)));
  return templates.find((name) => !isNamed(name)) ?? templates[0] ?? Object.keys(files)[0] ?? '';
}

export const environmentsIn = (files: Texts): string[] =>
  Object.entries(files).flatMap(([name, text]) =>
    ENVIRONMENT.test(text) && !TEMPLATE.test(text) && !NO_ENVIRONMENT.test(name) ? name : [],
  );

/** Adds to what was chosen before. A file that is chosen again is read again. */
export async function withMore(before: ChosenFiles | undefined, picked: readonly File[]): Promise<ChosenFiles> {
  const wanted = picked.filter((file) => !LEFT_OUT.test(pathOf(file)));
  const read = new Map(await Promise.all(wanted.map(async (file) => [pathOf(file), await textOf(file)] as const)));
  const stays = (name: string): boolean => !read.has(name);
  const texts = [...Object.entries(before?.files ?? {}).filter(([name]) => stays(name)), ...read];
  const files = Object.fromEntries(texts.filter((entry): entry is [string, string] => entry[1] !== undefined));
  const found = environmentsIn(files);
  const isOnlyAndNew = found.length === 1 && environmentsIn(before?.files ?? {}).length === 0;
  const keepsTemplate = before && before.template !== mainOf(before.files) && before.template in files;
  return {
    template: keepsTemplate ? before.template : mainOf(files),
    environments: isOnlyAndNew ? found : (before?.environments ?? []).filter((name) => found.includes(name)),
    files,
    loose: [...(before?.loose.filter(stays) ?? []), ...wanted.filter((file) => !file.webkitRelativePath).map(pathOf)],
    unreadable: [...(before?.unreadable.filter(stays) ?? []), ...[...read.keys()].filter((name) => !(name in files))],
  };
}

/** The input with just these of its files. */
export function withOnly(input: StackInput, names: readonly string[] = []): StackInput {
  return { ...input, files: Object.fromEntries(Object.entries(input.files).filter(([name]) => names.includes(name))) };
}

/** The chosen files whose names the template and the environments lead to. */
export function mentionedIn({ template, environments, files, unreadable }: ChosenFiles): string[] {
  const reached = new Set([template, ...environments]);
  for (const from of reached) {
    const text = (files[from] ?? '').replace(/^\s*#.*$/gm, '');
    for (const name of [...Object.keys(files), ...unreadable]) if (text.includes(lastPartOf(name))) reached.add(name);
  }
  return [...reached];
}

/** A folder may hold credentials, so a file leaves the browser only if it is mentioned. */
export function inputOfChosen(chosen: ChosenFiles): StackInput {
  const { template, environments, files } = chosen;
  return withOnly({ template, environments, files }, mentionedIn(chosen));
}
