// The commands that give a stack a goal: plan, confirm, apply.

import type { Target } from '../../runtime/index.js';
import { withGuests } from '../backend.js';
import { consentTo, showBeforeApply } from '../consent.js';
import type { ApplyFlags, TemplateFlags } from '../options.js';
import { showDiagnostics } from '../output.js';
import { type PendingInput, pendingInputFrom } from '../template-input.js';
import { watch } from '../watch.js';
import { requireValid, showPlan, targetOf } from './check.js';

function reach(name: string, goal: Target | PendingInput, flags: ApplyFlags): Promise<void> {
  return withGuests(name, flags, async (backend) => {
    const { target, warnings } = await targetOf(goal, name, backend, flags);
    showDiagnostics(warnings);
    // Only `up` sets a stack's settings. A rollback, a repair and a restore leave them as they are.
    const settings =
      'input' in target ? { timeoutMinutes: flags.timeout, rollback: flags.rollback ?? false, tags: flags.tag } : {};
    const plan = await backend.stacks.plan(name, target, { ...settings, exclusive: true });
    requireValid(plan);
    showBeforeApply(plan);
    await consentTo(name, plan, flags);

    const started = await backend.stacks.up(name, target, { ...settings, approval: plan.approval });
    await watch(
      backend,
      name,
      started,
      flags,
      'rollbackTo' in target ? (status) => status === 'ROLLBACK_COMPLETE' : undefined,
    );
  });
}

export async function up(name: string, template: string, flags: TemplateFlags & ApplyFlags): Promise<void> {
  await reach(name, await pendingInputFrom(template, flags), flags);
}

export function rollback(name: string, flags: ApplyFlags & { to?: number }): Promise<void> {
  return reach(name, { rollbackTo: flags.to ?? null }, flags);
}

export function restore(name: string, snapshot: string, flags: ApplyFlags): Promise<void> {
  return reach(name, { snapshot }, flags);
}

export function drift(name: string, flags: ApplyFlags & { fix?: boolean }): Promise<void> {
  return flags.fix
    ? reach(name, { repair: true }, flags)
    : showPlan(name, { repair: true }, { ...flags, check: true, quotaCheck: false });
}
