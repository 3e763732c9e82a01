import type { Diagnostic, StackInput } from '../runtime/index.js';
import { packOrigins } from '../runtime/input.js';
import { loadSource, type ToscaSource } from '../runtime/tosca-files.js';
import type { Backend } from './backend.js';
import type { PlanFlags, TemplateFlags } from './options.js';

/** A template that has been read. TOSCA becomes a goal only once it is known where it is to run. */
export type PendingInput = (
  backend?: Backend,
  stack?: string,
) => Promise<{ input: StackInput; warnings: readonly Diagnostic[] }>;

export const sourceFrom = (template: string, flags: TemplateFlags): Promise<ToscaSource | StackInput> =>
  loadSource(template, { environments: flags.environment, libraries: flags.library });

export async function inputFrom(template: string, flags: TemplateFlags & PlanFlags): Promise<PendingInput> {
  const source = await sourceFrom(template, flags);
  return async (backend, stack) => {
    const { input, warnings } =
      'template' in source
        ? { input: { ...source, parameters: flags.parameter, unset: flags.unset, use: flags.use }, warnings: [] }
        : await (await import('./commands/tosca.js')).solveFor(source, flags, backend, stack);
    return { input: packOrigins(input), warnings };
  };
}
