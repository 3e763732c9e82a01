import type { Stack } from '../dsl/stack.js';
import type { Fetch } from '../loader/index.js';
import { isProgram, loadRequest, loadTemplateInput, packOrigins, type StackInput } from '../loader/input.js';

/** Reads a template and its environments, from paths or URLs, with every file that they name. It runs a program. */
export async function loadInput(
  source: string | Stack,
  environments: readonly string[] = [],
  fetch?: Fetch,
): Promise<StackInput> {
  if (typeof source === 'string' && !isProgram(source)) return loadTemplateInput(source, environments, fetch);
  const { template, files, origins } = await (await import('./program-input.js')).generate(source);
  return packOrigins({ ...(await loadRequest({ template, environments, generated: files, fetch })), origins });
}
