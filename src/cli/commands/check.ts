// `validate` and `plan`.

import { existsSync } from 'node:fs';
import { loadPlugins } from '../../plugin-host/load.js';
import {
  type Diagnostic,
  type PlanReport,
  type StackInput,
  type Target,
  validate as validateInput,
} from '../../runtime/index.js';
import { locateState } from '../../runtime/runtime.js';
import { type Backend, withBackend, withGuests } from '../backend.js';
import type { PlanFlags, TemplateFlags } from '../options.js';
import { CommandFailure, EXIT, print, printJson, showDiagnostics } from '../output.js';
import { githubText, sarifText } from '../pipeline-text.js';
import { planMarkdown } from '../plan-markdown.js';
import { hasChanges, planText } from '../plan-text.js';
import { type PendingInput, pendingInputFrom } from '../template-input.js';

type Verdict = Pick<PlanReport, 'valid' | 'diagnostics'>;

/** Throws if there are errors. Otherwise shows the warnings, unless they will be part of the JSON. */
export function requireValid({ valid, diagnostics }: Verdict, isInJson = false, more: object = {}): void {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  if (!valid)
    throw new CommandFailure(errors.map(({ message }) => message).join('\n'), { valid, ...more }, diagnostics);
  if (!isInJson) showDiagnostics(diagnostics);
}

export async function withValidator<T>(
  flags: TemplateFlags,
  use: (validate: (input: StackInput) => Promise<Verdict>, backend?: Backend) => Promise<T>,
): Promise<T> {
  const { folder, db } = locateState(flags);
  if (flags.server || flags.use || db || existsSync(folder)) {
    let result: T | undefined;
    await withBackend(flags, async (backend) => {
      result = await use((input) => backend.stacks.validate(input), backend);
    });
    return result as T;
  }
  // Without state nothing is published, and none need be made.
  const plugins = await loadPlugins(flags.plugins);
  return use((input) => validateInput(input, plugins));
}

async function verdictOn(template: string, flags: TemplateFlags): Promise<Verdict> {
  const refuse = ({ message, diagnostics }: CommandFailure): never => {
    throw new CommandFailure(message, { valid: false }, diagnostics);
  };
  const pending = await pendingInputFrom(template, flags).catch(refuse);
  return withValidator(flags, async (check, backend) => {
    const { input, warnings } = await pending(backend).catch(refuse);
    const { valid, diagnostics } = await check(input);
    return { valid, diagnostics: [...warnings, ...diagnostics] };
  });
}

/** A pipeline reads only the report, so a failure with no place of its own is put at the top of the template. */
function diagnosticsOf({ message, diagnostics = [] }: CommandFailure, file: string): readonly Diagnostic[] {
  const hasError = diagnostics.some(({ severity }) => severity === 'error');
  return hasError ? diagnostics : [...diagnostics, { severity: 'error', message, file, line: 1, column: 1 }];
}

const REPORTS = { sarif: sarifText, github: githubText };

export async function validate(
  template: string,
  { format = 'text', ...flags }: TemplateFlags & { readonly format?: 'text' | keyof typeof REPORTS },
): Promise<void> {
  if (format !== 'text') {
    const { valid, diagnostics } = await verdictOn(template, flags).catch((error) => {
      return { valid: false, diagnostics: diagnosticsOf(error, template) };
    });
    const report = REPORTS[format](diagnostics);
    if (report) print(report);
    if (!valid) process.exitCode = EXIT.failed;
    return;
  }
  const verdict = await verdictOn(template, flags);
  requireValid(verdict, flags.json);
  if (flags.json) printJson(verdict);
  else print(`${template} is valid.`);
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

type ShowFlags = PlanFlags & { readonly check?: boolean; readonly format?: 'text' | 'markdown' };

/** With `check`, the exit status says whether there are changes. */
export function showPlan(name: string, goal: Target | PendingInput, flags: ShowFlags): Promise<void> {
  return withGuests(
    name,
    flags,
    async (backend) => {
      const { target, warnings } = await targetOf(goal, name, backend, flags);
      const { valid, approval: _, diagnostics: found, ...plan } = await backend.stacks.plan(name, target);
      const diagnostics = [...warnings, ...found];
      // A plan that does not fit in the quotas, or that protection forbids, is still worth seeing.
      const isWhole = diagnostics.every(
        ({ severity, code }) => severity !== 'error' || code === 'quota' || code === 'protected',
      );
      if (isWhole && !flags.json)
        print(flags.format === 'markdown' ? planMarkdown(name, plan, diagnostics) : planText(plan, process.stdout));
      requireValid({ valid, diagnostics }, flags.json, isWhole ? plan : {});
      if (flags.json) printJson({ ...plan, diagnostics });
      if (flags.check && hasChanges(plan)) process.exitCode = EXIT.differences;
    },
    false,
  );
}

export async function plan(name: string, template: string, flags: TemplateFlags & ShowFlags): Promise<void> {
  try {
    await showPlan(name, await pendingInputFrom(template, flags), flags);
  } catch (error) {
    const failure = error as CommandFailure;
    const isShown = 'changes' in (failure.members ?? {});
    if (flags.format === 'markdown' && !isShown) print(planMarkdown(name, undefined, diagnosticsOf(failure, template)));
    throw error;
  }
}
