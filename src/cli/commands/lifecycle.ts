// The commands that change a stack without giving it a new goal.
import { withBackend, withGuests } from '../backend.js';
import { confirm } from '../confirm.js';
import type { CommonFlags, ConfirmFlags } from '../options.js';
import { counted, print, printJson } from '../output.js';
import { watch } from '../watch.js';

export function down(name: string, flags: ConfirmFlags): Promise<void> {
  return withGuests(name, flags, async (backend) => {
    if (!flags.yes)
      await confirm(
        `delete ${name} and its ${counted((await backend.stacks.resources(name)).length, 'resource')}`,
        flags,
        { name },
      );
    await watch(backend, name, await backend.stacks.down(name), flags);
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

export function cancel(name: string, flags: CommonFlags & { rollback?: boolean }): Promise<void> {
  const isWanted = (status: string): boolean =>
    flags.rollback ? status === 'ROLLBACK_COMPLETE' : !status.endsWith('IN_PROGRESS');
  return withBackend(flags, async (backend) => {
    await watch(backend, name, await backend.stacks.cancel(name, { rollback: flags.rollback }), flags, isWanted);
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
