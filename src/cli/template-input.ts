import { loadInput, type StackInput } from '../runtime/index.js';
import type { TemplateFlags } from './options.js';

export async function inputFrom(template: string, flags: TemplateFlags): Promise<StackInput> {
  return {
    ...(await loadInput(template, flags.environment)),
    parameters: flags.parameter,
    unset: flags.unset,
    use: flags.use,
  };
}
