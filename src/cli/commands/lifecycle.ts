// The commands that change a stack without giving it a new goal.
import type { PlanReport } from '../../app/index.js';
import type { Backend } from '../backend.js';
import { withBackend, withGuests } from '../backend.js';
import { confirm } from '../confirm.js';
import { showBeforeApply } from '../consent.js';
import type { CommonFlags, ConfirmFlags } from '../options.js';
import { counted, print, printJson } from '../output.js';
import { hasChanges, lossCount } from '../plan-text.js';
import { watch } from '../watch.js';
import { requireValid } from './check.js';

export function down(name: string, flags: ConfirmFlags): Promise<void> {
  return withGuests(name, flags, async (backend) => {
    const plan = await backend.stacks.plan(name, { delete: true }, { exclusive: true });
    const { changes, approval } = plan;
    if (hasChanges(plan)) showBeforeApply(plan);
    const deleted = counted(changes.filter(({ action }) => action === 'delete').length, 'resource');
    await confirm(`delete ${name} and its ${deleted}${lossCount(plan) > 0 ? ', with their data' : ''}`, flags, {
      name,
      changes,
    });
    await watch(backend, name, await backend.stacks.down(name, { approval }), flags, { changes });
  });
}

export function act(name: string, action: string, flags: CommonFlags): Promise<void> {
  return withGuests(name, flags, async (backend) => {
    await watch(
      backend,
      name,
      await backend.stacks.act(name, action.toUpperCase() as 'SUSPEND' | 'RESUME' | 'CHECK'),
      flags,
    );
  });
}

/** A rollback takes back what the cancelled operation did. It needs consent only to lose data that was there before. */
async function approvedUndo({ stacks }: Backend, name: string, flags: ConfirmFlags): Promise<PlanReport['approval']> {
  const plan = await stacks.plan(name, { undo: true });
  requireValid(plan);
  if (plan.approval.dataLoss.length > 0) {
    showBeforeApply(plan);
    await confirm(`lose the data of ${plan.approval.dataLoss.join(', ')}`, flags, { name, changes: plan.changes });
  }
  return plan.approval;
}

export function cancel(name: string, flags: ConfirmFlags & { rollback?: boolean }): Promise<void> {
  const isWanted = (status: string): boolean =>
    flags.rollback ? status === 'ROLLBACK_COMPLETE' : !status.endsWith('IN_PROGRESS');
  return withBackend(flags, async (backend) => {
    const { rollback } = flags;
    const approval = rollback ? await approvedUndo(backend, name, flags) : undefined;
    await watch(backend, name, await backend.stacks.cancel(name, { rollback, approval }), flags, { isWanted });
  });
}

export function markUnhealthy(
  name: string,
  path: string,
  flags: CommonFlags & { reason?: string; reset?: boolean },
): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    await stacks.markHealth(name, path, !flags.reset, flags.reason);
    if (flags.json) printJson({ path, unhealthy: !flags.reset });
    else print(flags.reset ? `${path} is marked healthy.` : `${path} is marked unhealthy. The next "up" replaces it.`);
  });
}

export function protect(name: string, paths: string[], isProtected: boolean, flags: CommonFlags): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    const protection = await stacks.protect(name, paths, isProtected);
    if (flags.json) printJson(protection);
    else
      print(
        `Protected: ${[...(protection.stack ? ['the stack'] : []), ...protection.resources].join(', ') || 'nothing'}.`,
      );
  });
}

export function takeSnapshot(name: string, label: string | undefined, flags: CommonFlags): Promise<void> {
  return withBackend(flags, async (backend) =>
    watch(backend, name, await backend.stacks.takeSnapshot(name, label), flags),
  );
}

export function deleteSnapshot(name: string, snapshot: string, flags: ConfirmFlags): Promise<void> {
  return withBackend(flags, async ({ stacks }) => {
    await confirm(`delete the snapshot ${snapshot} and the backups and images in it`, flags);
    await stacks.deleteSnapshot(name, snapshot);
    if (flags.json) printJson({ deleted: snapshot });
    else print(`The snapshot ${snapshot} is deleted.`);
  });
}
