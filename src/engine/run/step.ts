// Runs one handler on one instance: the intent first, then the work, then the outcome.

import { CloudError, GuestFailure, SeveralFound } from '../../plugin/index.js';
import type { Value, ValueMap } from '../../template/index.js';
import { isInterruption, isStoreTrouble, messageOf, ResourceFailure, Stopped } from '../model/errors.js';
import type { Instance, StackNode } from '../model/instance.js';
import { pathOf, transition } from '../model/instance.js';
import { attemptOf } from '../model/lifecycle.js';
import { safeReason } from '../model/secrets.js';
import { HandlerContext } from './handler-context.js';
import type { Run } from './run.js';
import { secretsOfTree } from './tree-secrets.js';

/** Gives the error, or an interruption in its place if the work will be tried again. */
function unlessRetried(run: Run, instance: Instance, action: string, error: unknown, sent: Value = null): unknown {
  const pause = run.scheduleRetry(pathOf(instance).join('/'), error);
  if (pause === undefined) return error;
  const cause = safeReason(messageOf(error), run.secretsAround(instance, sent));
  run.journal.note(instance, { action, status: 'IN_PROGRESS', reason: `Trying again in ${pause / 1000} s: ${cause}` });
  return run.halt.stopped;
}

/** Records a failure on the instance, and gives the error to pass on. */
export function failure(run: Run, instance: Instance, action: string, thrown: unknown, sent: Value = null): unknown {
  const error = unlessRetried(run, instance, action, thrown, sent);
  if (isStoreTrouble(error)) run.halt.stop('shutdown', messageOf(error));
  if (run.halt.willResume && isInterruption(error)) return error;
  if (error instanceof ResourceFailure) {
    const isOwn = error.path.join('/') === pathOf(instance).join('/');
    if (!isOwn || instance.status !== 'FAILED') run.setStatus(instance, action, 'FAILED', error.message);
    return error;
  }
  const quotable = error instanceof GuestFailure ? secretsOfTree(run) : null;
  const reason = safeReason(messageOf(error), run.secretsAround(instance, sent, quotable));
  run.setStatus(instance, action, 'FAILED', reason);
  if (error instanceof Stopped && error.kind !== 'timeout') return error;
  const failed = new ResourceFailure(pathOf(instance), action, reason, error);
  run.halt.windDown(failed);
  return failed;
}

/** Fails what an earlier run left in progress, and the run that ends the operation never reached. */
export function failUnreached(run: Run, error: unknown): void {
  const reason = run.halt.failure ? 'Stopped because another resource failed.' : messageOf(error);
  for (const stack of run.tree.stacks.values()) {
    for (const instance of stack.instances())
      if (instance.status === 'IN_PROGRESS') run.setStatus(instance, instance.action, 'FAILED', reason);
    if (stack !== run.tree.root && stack.row.status === 'IN_PROGRESS')
      run.setStackStatus(stack, stack.row.action, 'FAILED', reason);
  }
}

/** Notes that the action has begun, and gives the context for its handler. */
export function begin(run: Run, instance: Instance, action: string, values?: ValueMap): HandlerContext {
  const resumed = attemptOf(instance.lifecycle)?.action === action;
  const time = run.clock.now();
  transition(run.journal, instance, { kind: 'handler-started', action, time });
  if (action !== 'CREATE') instance.updatedAt = time;
  const operation = run.isOperation ? run.options.operation.number : undefined;
  // A create that an earlier operation began may already hold something, so it does not become this operation's own.
  if (action === 'CREATE' && !resumed) instance.features.createdIn = operation;
  if (action === 'UPDATE') instance.features.updatedIn = operation;
  run.setStatus(instance, action, 'IN_PROGRESS');
  return new HandlerContext(run, instance, resumed, values);
}

export function complete(run: Run, instance: Instance, action: string, reason?: string): void {
  transition(run.journal, instance, { kind: 'handler-finished' });
  const { physicalId } = instance;
  if (physicalId && run.evaluator.findType(instance)?.handlers.service) run.options.answers.forget(physicalId);
  run.setStatus(instance, action, 'COMPLETE', reason);
}

export async function perform(
  run: Run,
  instance: Instance,
  action: string,
  work: (context: HandlerContext) => Promise<void> | undefined,
  values?: ValueMap,
): Promise<void> {
  const context = begin(run, instance, action, values);
  try {
    if (!run.evaluator.typeOf(instance).handlers.local) await run.journal.commit();
    await work(context);
  } catch (thrown) {
    const error = unlessRetried(run, instance, action, thrown, values);
    if ((action === 'CREATE' || action === 'UPDATE') && !isInterruption(error))
      transition(run.journal, instance, { kind: 'handler-failed' });
    const isAnswered = thrown instanceof Stopped || (thrown instanceof CloudError && thrown.status < 500);
    if (action === 'CREATE' && isAnswered && !context.resumed && instance.physicalId === undefined)
      transition(run.journal, instance, { kind: 'calls-answered', isCertain: true });
    throw failure(run, instance, action, error, values);
  }
  complete(run, instance, action);
}

/** Runs `work` on a nested stack, and gives that stack the outcome if it fails. */
export async function inChild(run: Run, child: StackNode, action: string, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!run.halt.willResume && !run.isUntouched(child)) run.setStackStatus(child, action, 'FAILED', messageOf(error));
    throw error;
  }
}

/** After a create that did not finish: asks the type what that create made. */
export async function recover(run: Run, instance: Instance, context: HandlerContext): Promise<void> {
  const { lifecycle } = instance;
  if (instance.physicalId !== undefined || (lifecycle.phase !== 'creating' && lifecycle.phase !== 'deleting')) return;
  const { handlers } = run.evaluator.typeOf(instance);
  if (!handlers.find) return;
  const { inFlightUntil } = run.options.retries;
  // A call that the cloud never answered may still take effect, although nothing shows of it yet.
  const mayBeInFlight = !lifecycle.damaged && !lifecycle.answered && run.clock.now() < inFlightUntil;
  if (lifecycle.answered) {
    // The calls that follow may go unanswered, so a crash from here on must allow for them again.
    transition(run.journal, instance, { kind: 'calls-answered', isCertain: false });
    await context.record({});
  }
  // Of several that calls of this instance have made, one is taken over. The others are twins: see twins.ts.
  const find = async (): Promise<string | undefined> =>
    handlers.find?.(context).catch((error) => {
      if (error instanceof SeveralFound && instance.features.doubtedAt !== undefined) return error.ids[0];
      throw error;
    });
  let physicalId = await find();
  if (physicalId === undefined && mayBeInFlight) {
    await context.sleep(inFlightUntil - run.clock.now());
    physicalId = await find();
  }
  if (physicalId !== undefined) await context.record({ physicalId });
  else if (!lifecycle.answered) await context.mayArriveLate();
}
