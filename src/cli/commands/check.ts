// `validate` and `plan`.
import { existsSync } from 'node:fs';
import { type Diagnostic, type PlanReport, type Target, validate as validateInput } from '../../runtime/index.js';
import { loadPlugins } from '../../runtime/plugins.js';
import { stateFolder } from '../../runtime/runtime.js';
import { type Backend, withBackend, withGuests } from '../backend.js';
import type { PlanFlags, TemplateFlags } from '../options.js';
import { CommandFailure, EXIT, print, printJson, showDiagnostics } from '../output.js';
import { planText } from '../plan-text.js';
import { type PendingInput, pendingInputFrom } from '../template-input.js';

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
  const refuse = ({ message, diagnostics }: CommandFailure): never => {
    throw new CommandFailure(message, { valid: false }, diagnostics);
  };
  const pending = await pendingInputFrom(template, flags).catch(refuse);
  async function check(backend?: Backend): Promise<void> {
    const { input, warnings } = await pending(backend).catch(refuse);
    const { valid, diagnostics } = await (backend?.templates.validate(input) ??
      validateInput(input, await loadPlugins(flags.plugins)));
    const result = { valid, diagnostics: [...warnings, ...diagnostics] };
    requireValid(result, flags.json);
    if (flags.json) printJson(result);
    else print(`${template} is valid.`);
  }
  // Without state nothing is published, and none need be made.
  if (!flags.server && !flags.use && !existsSync(stateFolder(flags.state))) await check();
  else await withBackend(flags, check);
}

export async function targetOf(
  goal: Target | PendingInput,
  name: string,
  backend: Backend,
  flags: PlanFlags,
): Promise<{ target: Target; warnings: readonly Diagnostic[] }> {
  const { warnings, ...target } = typeof goal === 'function' ? await goal(backend, name) : { ...goal, warnings: [] };
  return { target: { ...target, refresh: flags.refresh, skipQuotas: flags.quotaCheck === false }, warnings };
}

/** With `check`, the exit status says whether there are changes. */
export function showPlan(
  name: string,
  goal: Target | PendingInput,
  flags: PlanFlags & { check?: boolean },
): Promise<void> {
  return withGuests(
    name,
    flags,
    async (backend) => {
      const { target, warnings } = await targetOf(goal, name, backend, flags);
      const { valid, changes, diagnostics: found } = await backend.stacks.plan(name, target);
      const diagnostics = [...warnings, ...found];
      // A plan that does not fit in the quotas is still worth seeing.
      const isWhole = diagnostics.every(({ severity, code }) => severity !== 'error' || code === 'quota');
      if (isWhole && !flags.json) print(planText(changes, process.stdout));
      requireValid({ valid, diagnostics }, flags.json, isWhole ? { changes } : {});
      if (flags.json) printJson({ changes, diagnostics });
      if (flags.check && changes.length > 0) process.exitCode = EXIT.differences;
    },
    false,
  );
}

export async function plan(name: string, template: string, flags: TemplateFlags & PlanFlags): Promise<void> {
  await showPlan(name, await pendingInputFrom(template, flags), flags);
}
