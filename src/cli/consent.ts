// Shows the plan that a command is about to apply, and asks for consent to what it would lose.
import type { PlanReport } from '../app/index.js';
import { confirm } from './confirm.js';
import type { ConfirmFlags } from './options.js';
import { counted } from './output.js';
import { planText, type ShownPlan } from './plan-text.js';

export function showBeforeApply(plan: ShownPlan): void {
  process.stderr.write(`${planText(plan, process.stderr, { brief: true })}\n`);
}

/** Returns once the user has agreed, or at once if the plan loses nothing. */
export async function consentTo(name: string, plan: PlanReport, flags: ConfirmFlags): Promise<void> {
  const { destructive, deferred, dataLoss } = plan.approval;
  const removed = new Set([...destructive, ...deferred]).size;
  const risks = [
    removed > 0 && `replace or delete up to ${counted(removed, 'resource')}`,
    dataLoss.length > 0 &&
      `lose the data of ${dataLoss.length > 5 ? counted(dataLoss.length, 'resource') : dataLoss.join(', ')}`,
  ].filter(Boolean);
  if (risks.length > 0) await confirm(risks.join(', and '), flags, { name, changes: plan.changes });
}
