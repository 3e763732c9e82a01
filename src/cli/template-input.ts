import { loadSource, type ToscaSource } from '../authoring/tosca/files.js';
import { packOrigins } from '../loader/input.js';
import type { Diagnostic, StackInput } from '../runtime/index.js';
import { pythonJson, stringifyJson } from '../template/index.js';
import type { Backend } from './backend.js';
import type { PlanFlags, TemplateFlags } from './options.js';
import { givenParameters } from './parameters.js';

/** A template that has been read. TOSCA becomes a goal only once it is known where it is to run. */
export type PendingInput = (
  backend?: Backend,
  stack?: string,
) => Promise<{ input: StackInput; warnings: readonly Diagnostic[] }>;

export const sourceFrom = (template: string, flags: TemplateFlags): Promise<ToscaSource | StackInput> =>
  loadSource(template, { environments: flags.environment, libraries: flags.library });

/** As an environment, these leave the stack when they leave the file. Values that are given by name would stay. */
const BOUND_PARAMETERS = '(parameters in stacks.yaml)';

export async function withFlags(input: StackInput, flags: TemplateFlags): Promise<StackInput> {
  const { unset, use, dropEnvironment, boundParameters } = flags;
  const bound = boundParameters?.size && {
    environments: [...(input.environments ?? []), BOUND_PARAMETERS],
    files: { ...input.files, [BOUND_PARAMETERS]: stringifyJson({ parameters: boundParameters }) },
  };
  const parameters = await givenParameters(flags, input);
  return packOrigins({ ...input, ...(bound || {}), parameters, unset, use, dropEnvironment });
}

/** TOSCA's inputs are given as text. */
async function toscaInputs(flags: TemplateFlags): Promise<Record<string, string>> {
  const bound = Array.from(flags.boundParameters ?? [], ([name, value]) => [
    name,
    typeof value === 'string' ? value : pythonJson(value),
  ]);
  return { ...Object.fromEntries(bound), ...(await givenParameters(flags)) };
}

/** For a command that has nothing to choose. */
export async function inputFrom(template: string, flags: TemplateFlags): Promise<StackInput> {
  const source = await sourceFrom(template, flags);
  if ('template' in source) return withFlags(source, flags);
  throw new Error(
    `${template} is TOSCA, which this command does not take. Give it the HOT from "convect tosca solve".`,
  );
}

export async function pendingInputFrom(template: string, flags: TemplateFlags & PlanFlags): Promise<PendingInput> {
  const source = await sourceFrom(template, flags);
  return async (backend, stack) => {
    if ('template' in source) return { input: await withFlags(source, flags), warnings: [] };
    const given = { ...flags, parameter: await toscaInputs(flags) };
    const { input, warnings } = await (await import('./solve-tosca.js')).solveFor(source, given, backend, stack);
    return { input: packOrigins(input), warnings };
  };
}
