// `validate` and `plan`.
import { existsSync } from 'node:fs';
import { type PlanReport, type Target, validate as validateInput } from '../../runtime/index.js';
import { loadPlugins } from '../../runtime/plugins.js';
import { stateFolder } from '../../runtime/runtime.js';
import { withBackend, withGuests } from '../backend.js';
import type { PlanFlags, TemplateFlags } from '../options.js';
import { CommandFailure, EXIT, print, printJson, showDiagnostics } from '../output.js';
import { planText } from '../plan-text.js';
import { inputFrom } from '../template-input.js';

/** Throws if there are errors. Otherwise shows the warnings, unless they will be part of the JSON. */
export function requireValid(
  { valid, diagnostics }: Pick<PlanReport, 'valid' | 'diagnostics'>,
  isInJson = false,
  more: object = {},
): void {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  if (!valid)
    throw new CommandFailure(errors.map(({ message }) => message).join('\n'), { valid, ...more }, diagnostics);
  if (!isInJson) showDiagnostics(diagnostics);
}

export async function validate(template: string, flags: TemplateFlags): Promise<void> {
  const input = await inputFrom(template, flags).catch(({ message, diagnostics }) => {
    throw new CommandFailure(message, { valid: false }, diagnostics);
  });
  let result: Pick<PlanReport, 'valid' | 'diagnostics'> = { valid: false, diagnostics: [] };
  // Without state nothing is published, and none need be made.
  if (!flags.server && !flags.use && !existsSync(stateFolder(flags.state)))
    result = await validateInput(input, await loadPlugins(flags.plugins));
  else
    await withBackend(flags, async ({ templates }) => {
      result = await templates.validate(input);
    });
  requireValid(result, flags.json);
  if (flags.json) printJson(result);
  else print(`${template} is valid.`);
}

export const withPlanFlags = (target: Target, flags: PlanFlags): Target => ({
  ...target,
  refresh: flags.refresh,
  skipQuotas: flags.quotaCheck === false,
});

/** With `check`, the exit status says whether there are changes. */
export function showPlan(name: string, target: Target, flags: PlanFlags & { check?: boolean }): Promise<void> {
  return withGuests(
    name,
    flags,
    async ({ stacks }) => {
      const report = await stacks.plan(name, withPlanFlags(target, flags));
      const { changes, diagnostics } = report;
      // A plan that does not fit in the quotas is still worth seeing.
      const isWhole = diagnostics.every(({ severity, code }) => severity !== 'error' || code === 'quota');
      if (isWhole && !flags.json) print(planText(changes, process.stdout));
      requireValid(report, flags.json, isWhole ? { changes } : {});
      if (flags.json) printJson({ changes, diagnostics });
      if (flags.check && changes.length > 0) process.exitCode = EXIT.differences;
    },
    false,
  );
}

export async function plan(name: string, template: string, flags: TemplateFlags & PlanFlags): Promise<void> {
  await showPlan(name, { input: await inputFrom(template, flags) }, flags);
}
