// The commands that give a stack a goal: plan, confirm, apply.

import type { Target } from '../../runtime/index.js';
import { withGuests } from '../backend.js';
import { consentTo, showBeforeApply } from '../consent.js';
import type { ApplyFlags, TemplateFlags } from '../options.js';
import { boundTemplate } from '../project/binding.js';
import { type PendingInput, pendingInputFrom } from '../template-input.js';
import { watch } from '../watch.js';
import { planned, requireValid, settingsOf, showPlan } from './check.js';
import { applySaved } from './saved-plan.js';

function reach(name: string, goal: Target | PendingInput, flags: ApplyFlags): Promise<void> {
  return withGuests(name, flags, async (backend) => {
    const settings = typeof goal === 'function' ? settingsOf(flags) : {};
    const { target, plan } = await planned(backend, name, goal, flags, { ...settings, exclusive: true });
    requireValid(plan);
    showBeforeApply(plan);
    await consentTo(name, plan, flags);

    const started = await backend.stacks.up(name, target, { ...settings, approval: plan.approval });
    await watch(backend, name, started, flags, {
      changes: plan.changes,
      isWanted: 'rollbackTo' in target ? (status) => status === 'ROLLBACK_COMPLETE' : undefined,
    });
  });
}

export async function up(name: string, given: string | undefined, flags: TemplateFlags & ApplyFlags): Promise<void> {
  if (flags.plan) return applySaved(name, flags.plan, flags);
  const [template, bound] = boundTemplate(name, given, flags);
  await reach(name, await pendingInputFrom(template, bound), bound);
}

export function rollback(name: string, flags: ApplyFlags & { to?: number }): Promise<void> {
  return reach(name, { rollbackTo: flags.to ?? null }, flags);
}

export function restore(name: string, snapshot: string, flags: ApplyFlags): Promise<void> {
  return reach(name, { snapshot }, flags);
}

export async function drift(name: string, paths: string[], flags: ApplyFlags & { fix?: boolean }): Promise<void> {
  const goal = { repair: true, only: paths.length > 0 ? paths : undefined } as const;
  await (flags.fix ? reach(name, goal, flags) : showPlan(name, goal, { ...flags, check: true, quotaCheck: false }));
}
