import { loadSource, type ToscaSource } from '../authoring/tosca/files.js';
import { packOrigins } from '../loader/input.js';
import type { Diagnostic, StackInput } from '../runtime/index.js';
import type { Backend } from './backend.js';
import type { PlanFlags, TemplateFlags } from './options.js';

/** A template that has been read. TOSCA becomes a goal only once it is known where it is to run. */
export type PendingInput = (
  backend?: Backend,
  stack?: string,
) => Promise<{ input: StackInput; warnings: readonly Diagnostic[] }>;

export const sourceFrom = (template: string, flags: TemplateFlags): Promise<ToscaSource | StackInput> =>
  loadSource(template, { environments: flags.environment, libraries: flags.library });

const withFlags = (input: StackInput, { parameter, unset, use, dropEnvironment }: TemplateFlags): StackInput =>
  packOrigins({ ...input, parameters: parameter, unset, use, dropEnvironment });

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
    if ('template' in source) return { input: withFlags(source, flags), warnings: [] };
    const { input, warnings } = await (await import('./solve-tosca.js')).solveFor(source, flags, backend, stack);
    return { input: packOrigins(input), warnings };
  };
}
