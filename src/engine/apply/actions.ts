// Suspend, resume, check and snapshot: the recorded graph, walked with another handler.

import type { ResourceType } from '../../plugin/index.js';
import { isInterruption, ResourceFailure } from '../model/errors.js';
import type { Instance, StackNode } from '../model/instance.js';
import { NO_VALUES, transition } from '../model/instance.js';
import type { StackAction } from '../model/stack-actions.js';
import type { HandlerContext } from '../run/handler-context.js';
import type { Run } from '../run/run.js';
import { inChild, perform } from '../run/step.js';
import { recordedOrder } from './remove.js';
import { saveContents } from './snapshots.js';

async function check(
  run: Run,
  instance: Instance,
  { verify, read }: ResourceType,
  context: HandlerContext,
): Promise<void> {
  try {
    if (verify) await verify(context);
    else if (read && !(await read(context))) throw new Error('It is gone from the cloud.');
    transition(run.journal, instance, { kind: 'checked', isWell: true });
  } catch (error) {
    if (!isInterruption(error)) transition(run.journal, instance, { kind: 'checked', isWell: false });
    throw error;
  }
}

async function act(run: Run, instance: Instance, action: StackAction, context: HandlerContext): Promise<void> {
  const child = run.tree.childOf(instance);
  if (child) {
    run.setStackStatus(child, action, 'IN_PROGRESS');
    await inChild(run, child, action, () => actOnStack(run, child, action));
    return run.setStackStatus(child, action, 'COMPLETE');
  }
  const { handlers } = run.evaluator.typeOf(instance);
  instance.attributes = NO_VALUES;
  if (action === 'CHECK') return check(run, instance, handlers, context);
  if (instance.placement.external) return;
  if (action === 'SUSPEND') return handlers.suspend?.(context);
  if (action === 'RESUME') return handlers.resume?.(context);
  return saveContents(run, instance, context);
}

export async function actOnStack(run: Run, stack: StackNode, action: StackAction): Promise<void> {
  const made = stack
    .instances()
    .filter((instance) => instance.current && (instance.lifecycle.phase === 'live' || run.tree.childOf(instance)));
  const graph = await recordedOrder(run, made, action === 'SUSPEND' ? 'reverse' : 'forward');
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
    { ...run.control(), halted: () => run.halt.stopped },
  );
  if (failures[0]) throw failures[0];
}
