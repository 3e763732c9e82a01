// `validate` and `plan`.
import { type PlanReport, validate as validateInput } from '../../runtime/index.js';
import { loadPlugins } from '../../runtime/plugins.js';
import { withBackend } from '../backend.js';
import type { TemplateFlags } from '../options.js';
import { CommandFailure, EXIT, print, printJson, showDiagnostics } from '../output.js';
import { planText } from '../plan-text.js';
import { inputFrom } from '../template-input.js';

/** Throws if there are errors. Otherwise shows the warnings, unless they will be part of the JSON. */
export function requireValid(
  { valid, diagnostics }: Pick<PlanReport, 'valid' | 'diagnostics'>,
  isInJson = false,
): void {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  if (!valid) throw new CommandFailure(errors.map(({ message }) => message).join('\n'), { valid }, diagnostics);
  if (!isInJson) showDiagnostics(diagnostics);
}

export async function validate(template: string, flags: TemplateFlags): Promise<void> {
  const input = await inputFrom(template, flags).catch(({ message, diagnostics }) => {
    throw new CommandFailure(message, { valid: false }, diagnostics);
  });
  const result = await validateInput(input, await loadPlugins(flags.plugins));
  requireValid(result, flags.json);
  if (flags.json) printJson(result);
  else print(`${template} is valid.`);
}

export async function plan(name: string, template: string, flags: TemplateFlags & { check?: boolean }): Promise<void> {
  const input = await inputFrom(template, flags);
  await withBackend(flags, async ({ stacks }) => {
    const report = await stacks.plan(name, { input });
    requireValid(report, flags.json);
    if (flags.json) printJson({ changes: report.changes, diagnostics: report.diagnostics });
    else print(planText(report.changes, process.stdout));
    if (flags.check && report.changes.length > 0) process.exitCode = EXIT.differences;
  });
}
