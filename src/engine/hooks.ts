// Heat's hooks: the environment names points at which a resource waits until someone clears them.
import { HandlerContext } from './handler-context.js';
import type { Instance } from './instance.js';
import type { Run } from './run.js';
import { failure } from './step.js';

export async function pauseAtHook(run: Run, instance: Instance, hook: string, hooks: readonly string[]): Promise<void> {
  if (!hooks.includes(hook)) return;
  const action = hook.slice(hook.indexOf('-') + 1).toUpperCase();
  instance.progress.hook = hook;
  run.wake(instance.stack);
  run.journal.note(instance, { reason: `${action} paused until Hook ${hook} is cleared` });
  try {
    await new HandlerContext(run, instance, false).waitFor(
      `the hook ${hook} to be cleared`,
      async () => !instance.progress.hook,
    );
  } catch (error) {
    instance.progress.hook = undefined;
    throw failure(run, instance, action, error);
  }
}
