// Suspend, resume, check and snapshot: the recorded graph, walked with another handler.
import type { ResourceType } from '../plugin/index.js';
import { ResourceFailure } from './errors.js';
import type { HandlerContext } from './handler-context.js';
import { type Instance, NO_VALUES, pathOf } from './instance.js';
import { inChild, recordedOrder } from './remove.js';
import type { Run } from './run.js';
import { isInterruption, perform } from './step.js';
import type { StackNode } from './tree.js';

export type StackAction = 'SUSPEND' | 'RESUME' | 'CHECK' | 'SNAPSHOT';

async function verify(instance: Instance, { verify: own, read }: ResourceType, context: HandlerContext): Promise<void> {
  try {
    if (own) await own(context);
    else if (read && !(await read(context))) throw new Error('It is gone from the cloud.');
    instance.progress.unhealthy = undefined;
  } catch (error) {
    if (!isInterruption(error)) instance.progress.unhealthy = true;
    throw error;
  }
}

async function act(run: Run, instance: Instance, action: StackAction, context: HandlerContext): Promise<void> {
  const child = run.tree.childOf(instance);
  if (child) {
    run.setStackState(child, action, 'IN_PROGRESS');
    await inChild(run, child, action, () => actOnStack(run, child, action));
    return run.setStackState(child, action, 'COMPLETE');
  }
  const { handlers } = run.session.typeOf(instance);
  instance.attributes = NO_VALUES;
  if (action === 'CHECK') return verify(instance, handlers, context);
  if (instance.progress.external) return;
  if (action === 'SUSPEND') return handlers.suspend?.(context);
  if (action === 'RESUME') return handlers.resume?.(context);
  if (handlers.snapshot && run.snapshots) run.snapshots[pathOf(instance).join('/')] = await handlers.snapshot(context);
}

export async function actOnStack(run: Run, stack: StackNode, action: StackAction): Promise<void> {
  const made = stack
    .instances()
    .filter((instance) => instance.current && (instance.progress.phase === 'live' || run.tree.childOf(instance)));
  const graph = recordedOrder(made, action === 'SUSPEND' ? 'reverse' : 'forward');
  const visit = (instance: Instance): Promise<void> =>
    perform(run, instance, action, (context) => act(run, instance, action, context));
  if (action !== 'CHECK') return graph.walk(visit, run.control());

  // A check goes on after a failure, so that one run finds all that is unwell.
  const failures: ResourceFailure[] = [];
  await graph.walk(
    (instance) =>
      visit(instance).catch((error) => {
        if (!(error instanceof ResourceFailure) || isInterruption(error)) throw error;
        failures.push(error);
      }),
    { ...run.control(), halted: () => run.stopped },
  );
  if (failures[0]) throw failures[0];
}
