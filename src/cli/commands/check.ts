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
import { CommandFailure, EXIT, notice, print, printJson, showDiagnostics } from '../output.js';
import { askFor } from '../parameters.js';
import { githubText, sarifText } from '../pipeline-text.js';
import { planMarkdown } from '../plan-markdown.js';
import { hasChanges, planText, type ShownPlan } from '../plan-text.js';
import { boundTemplate } from '../project/binding.js';
import { type PendingInput, pendingInputFrom } from '../template-input.js';
import { readSaved, savePlan } from './saved-plan.js';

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
    return withBackend(flags, (backend) => use((input) => backend.stacks.validate(input), backend));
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

type PlanOptions = NonNullable<Parameters<Backend['stacks']['plan']>[2]>;

/** The settings that `up` gives a stack. A rollback, a repair and a restore leave them as they are. */
export const settingsOf = ({
  timeout,
  rollback = false,
  tag,
}: PlanFlags): Pick<PlanOptions, 'timeoutMinutes' | 'rollback' | 'tags'> => ({
  timeoutMinutes: timeout,
  rollback,
  tags: tag,
});

/** Plans a goal. On a terminal, it asks for the parameters that have no value. */
export async function planned(
  backend: Backend,
  name: string,
  goal: Target | PendingInput,
  flags: PlanFlags,
  options: PlanOptions,
): Promise<{ target: Target; plan: PlanReport }> {
  const { warnings, ...given } = typeof goal === 'function' ? await goal(backend, name) : { ...goal, warnings: [] };
  const { refresh, replace, awaited, quotaCheck } = flags;
  let target: Target = {
    ...given,
    refresh,
    replace,
    ...(awaited?.length ? { awaited } : {}),
    skipQuotas: quotaCheck === false,
  };
  let plan = await backend.stacks.plan(name, target, options);
  const { input } = target;
  const answers = input && (await askFor(plan.missing));
  if (answers) {
    target = { ...target, input: { ...input, parameters: { ...input.parameters, ...answers } } };
    plan = await backend.stacks.plan(name, target, options);
  }
  return { target, plan: { ...plan, diagnostics: [...warnings, ...plan.diagnostics] } };
}

type ShowFlags = PlanFlags & { readonly check?: boolean; readonly format?: 'text' | 'markdown'; readonly out?: string };
export type PlanCommandFlags = TemplateFlags & ShowFlags;

/** With `check`, the exit status says whether there are changes. */
function show(name: string, plan: ShownPlan, { valid, diagnostics }: Verdict, flags: ShowFlags): void {
  // A plan that does not fit in the quotas, or that protection forbids, is still worth seeing.
  const isWhole = diagnostics.every(
    ({ severity, code }) => severity !== 'error' || code === 'quota' || code === 'protected',
  );
  if (isWhole && !flags.json)
    print(flags.format === 'markdown' ? planMarkdown(name, plan, diagnostics) : planText(plan, process.stdout));
  requireValid({ valid, diagnostics }, flags.json, isWhole ? plan : {});
  if (flags.json) (flags.onJson ?? printJson)({ ...plan, diagnostics });
  if (flags.check && hasChanges(plan)) process.exitCode = EXIT.differences;
}

export function showPlan(name: string, goal: Target | PendingInput, flags: ShowFlags): Promise<ShownPlan> {
  const { out, timeout, rollback, tag } = flags;
  const hasSettings = [out, timeout, rollback, tag].some((each) => each !== undefined);
  async function work(backend: Backend): Promise<ShownPlan> {
    const options = hasSettings ? { ...settingsOf(flags), save: out !== undefined } : {};
    const { changes, stack_changes, kept, saved, ...verdict } = (await planned(backend, name, goal, flags, options))
      .plan;
    const plan = { changes, stack_changes, kept };
    if (out && saved) await savePlan(name, out, saved);
    show(name, plan, verdict, flags);
    return plan;
  }
  return withGuests(name, flags, work, false);
}

function showSaved(name: string, file: string, flags: ShowFlags): Promise<ShownPlan> {
  return withBackend(flags, async (backend) => {
    const [{ diagnostics, standing, ...plan }] = await readSaved(backend, name, file);
    show(name, plan, { valid: true, diagnostics }, flags);
    if (standing === 'stale') notice('This plan is stale: its stack has changed since it was made.');
    if (standing === 'applied') notice('This plan has been applied.');
    return plan;
  });
}

export async function plan(name: string, given: string | undefined, flags: PlanCommandFlags): Promise<ShownPlan> {
  if (flags.plan) return showSaved(name, flags.plan, flags);
  const [template, bound] = boundTemplate(name, given, flags);
  try {
    return await showPlan(name, await pendingInputFrom(template, bound), bound);
  } catch (error) {
    const failure = error as CommandFailure;
    const isShown = 'changes' in (failure.members ?? {});
    if (flags.format === 'markdown' && !isShown) print(planMarkdown(name, undefined, diagnosticsOf(failure, template)));
    throw error;
  }
}
