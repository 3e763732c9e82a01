// A goal as plain JSON, the form in which commands hand it to a local engine or to a service.

import { type Goal, Refusal } from '../engine/index.js';
import {
  type Bundle,
  fromPlain,
  type Json,
  locate,
  type Origin,
  originsFileOf,
  type Problem,
  type ValueMap,
} from '../template/index.js';
import { type BundleRequest, type Fetch, loadBundle } from './index.js';

export type { Origin };

export interface StackInput {
  readonly template: string;
  readonly environments?: readonly string[];
  /** The text of each file, the template and the environments included. */
  readonly files: Readonly<Record<string, string>>;
  /** For each file, the names that it uses and the files that they mean. */
  readonly links?: Readonly<Record<string, Readonly<Record<string, string>>>>;
  /** For each generated file, where its parts came from. Errors point there. For a service, see `packOrigins`. */
  readonly origins?: Readonly<Record<string, readonly Origin[]>>;
  readonly parameters?: Readonly<Record<string, Json>>;
  /** Parameters, and published templates chosen with `use`, that the stack is to forget. The rest are kept. */
  readonly unset?: readonly string[];
  /** With no `environments`, a stack keeps those that it has. This has it forget them. */
  readonly dropEnvironment?: boolean;
  /** Published templates to use for their types. */
  readonly use?: readonly string[];
}

export function inputOf({ template, environments, files, links }: Bundle): StackInput {
  const linked = Array.from(links ?? [], ([from, names]) => [from, Object.fromEntries(names)]);
  return { template, environments, files: Object.fromEntries(files), links: Object.fromEntries(linked) };
}

export const isProgram = (file: string): boolean => /\.[cm]?ts$/.test(file);

export function refuseErrors(problems: readonly Problem[], files: ReadonlyMap<string, string>): void {
  const errors = problems.filter(({ severity }) => severity === 'error');
  if (errors.length > 0)
    throw new Refusal('invalid', errors.map(({ message }) => message).join('\n'), locate(errors, files));
}

export async function loadRequest(request: BundleRequest): Promise<StackInput> {
  const problems: Problem[] = [];
  const bundle = await loadBundle(request, (problem) => problems.push(problem));
  refuseErrors(problems, bundle.files);
  return inputOf(bundle);
}

/** As `loadInput`, but it refuses a program, so it runs no code. A service must use this one. */
export async function loadTemplateInput(
  template: string,
  environments: readonly string[] = [],
  fetch?: Fetch,
): Promise<StackInput> {
  if (isProgram(template))
    throw new Refusal(
      'not-supported',
      `${template} is a program, and only a template will do here. "convect synth" makes one.`,
    );
  return loadRequest({ template, environments, fetch });
}

/** The same input with its origins among its files, which is the form that a service takes. */
export function packOrigins({ origins = {}, ...input }: StackInput): StackInput {
  const packed = Object.entries(origins).map(([file, list]) => [originsFileOf(file), JSON.stringify(list)]);
  return { ...input, files: { ...input.files, ...Object.fromEntries(packed) } };
}

export function bundleOf(input: StackInput): Bundle {
  const { template, environments = [], files, links = {} } = packOrigins(input);
  const missing = [template, ...environments].find((name) => !Object.hasOwn(files, name));
  if (missing !== undefined) throw new Refusal('invalid', `"${missing}" is not among the files.`);
  const linked = Object.entries(links).map(([from, names]) => [from, new Map(Object.entries(names))] as const);
  return { template, environments, files: new Map(Object.entries(files)), links: new Map(linked) };
}

export function goalOf(input: StackInput): Goal {
  return { bundle: bundleOf(input), parameters: fromPlain(input.parameters ?? {}) as ValueMap, use: input.use };
}
