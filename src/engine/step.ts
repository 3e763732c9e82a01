// Runs one handler on one instance: the intent first, then the work, then the outcome.
import { CloudUnavailable } from '../plugin/index.js';
import { LeaseLost, StoreUnavailable } from '../store/index.js';
import type { Value, ValueMap } from '../template/index.js';
import { messageOf, ResourceFailure, Stopped } from './errors.js';
import { HandlerContext } from './handler-context.js';
import { type Instance, pathOf } from './instance.js';
import type { Run } from './run.js';
import { safeReason } from './secrets.js';

const rootCause = (error: unknown): unknown => (error instanceof ResourceFailure ? error.cause : error);

/** Whether this process can no longer write, so that the operation is for another owner to carry on. */
export function isStoreTrouble(error: unknown): boolean {
  const cause = rootCause(error);
  return cause instanceof LeaseLost || cause instanceof StoreUnavailable;
}

/** Whether the error says nothing about the resource itself, so that its work can simply go on later. */
export function isInterruption(error: unknown): boolean {
  const cause = rootCause(error);
  return (
    cause instanceof CloudUnavailable || isStoreTrouble(cause) || (cause instanceof Stopped && cause.kind !== 'timeout')
  );
}

/** Gives the error, or an interruption in its place if the work will be tried again. */
function unlessPutOff(run: Run, instance: Instance, action: string, error: unknown, sent: Value = null): unknown {
  const pause = run.putOff(pathOf(instance).join('/'), error);
  if (pause === undefined) return error;
  const cause = safeReason(messageOf(error), run.secretsAround(instance, sent));
  run.journal.note(instance, { action, status: 'IN_PROGRESS', reason: `Trying again in ${pause / 1000} s: ${cause}` });
  return run.stopped;
}

/** Records a failure on the instance, and gives the error to pass on. */
export function failure(run: Run, instance: Instance, action: string, thrown: unknown, sent: Value = null): unknown {
  const error = unlessPutOff(run, instance, action, thrown, sent);
  if (isStoreTrouble(error)) run.stop('shutdown', messageOf(error));
  if (run.stopped?.kind === 'shutdown' && isInterruption(error)) return error;
  if (error instanceof ResourceFailure) {
    const isOwn = error.path.join('/') === pathOf(instance).join('/');
    if (!isOwn || instance.status !== 'FAILED') run.setState(instance, action, 'FAILED', error.message);
    return error;
  }
  const reason = safeReason(messageOf(error), run.secretsAround(instance, sent));
  run.setState(instance, action, 'FAILED', reason);
  if (error instanceof Stopped && error.kind !== 'timeout') return error;
  const failed = new ResourceFailure(pathOf(instance), action, reason, error);
  run.windDown(failed);
  return failed;
}

/** What an earlier run left in progress, and the run that ends the work never reached. */
export function failUnreached(run: Run, error: unknown): void {
  const reason = run.failure ? 'Stopped because another resource failed.' : messageOf(error);
  for (const stack of run.tree.stacks.values()) {
    for (const instance of stack.instances())
      if (instance.status === 'IN_PROGRESS') run.setState(instance, instance.action, 'FAILED', reason);
    if (stack !== run.tree.root && stack.row.status === 'IN_PROGRESS')
      run.setStackState(stack, stack.row.action, 'FAILED', reason);
  }
}

/** Notes that the action has begun, and gives the context for its handler. */
export function begin(run: Run, instance: Instance, action: string, values?: ValueMap): HandlerContext {
  const { progress } = instance;
  const resumed = progress.unfinished?.action === action;
  if (!resumed || progress.damaged) progress.unfinished = { action, startedAt: Date.now() };
  if (action === 'CREATE') run.made.add(instance);
  else instance.updatedAt = Date.now();
  run.setState(instance, action, 'IN_PROGRESS');
  return new HandlerContext(run, instance, resumed, values);
}

export function complete(run: Run, instance: Instance, action: string, reason?: string): void {
  instance.progress.unfinished = undefined;
  run.setState(instance, action, 'COMPLETE', reason);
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
    if (!run.session.typeOf(instance).handlers.local) await run.journal.commit();
    await work(context);
  } catch (thrown) {
    const error = unlessPutOff(run, instance, action, thrown, values);
    if ((action === 'CREATE' || action === 'UPDATE') && !isInterruption(error)) instance.progress.damaged = true;
    if (action === 'CREATE' && thrown instanceof Stopped && !context.resumed && instance.physicalId === undefined)
      instance.progress.answered = true;
    throw failure(run, instance, action, error, values);
  }
  complete(run, instance, action);
}

/** After a create that did not finish: asks the type what that create made. */
export async function recover(run: Run, instance: Instance, context: HandlerContext): Promise<void> {
  if (instance.physicalId !== undefined) return;
  const { handlers } = run.session.typeOf(instance);
  if (!handlers.find) return;
  const { inFlightUntil } = run.options.setbacks;
  // With no verdict from the cloud, the call may be there still, and nothing shows of it yet.
  const { damaged, answered } = instance.progress;
  const mayBeInFlight = !damaged && !answered && Date.now() < inFlightUntil;
  if (answered) {
    // It will not hold for the calls that follow.
    instance.progress.answered = undefined;
    await context.record({});
  }
  let physicalId = await handlers.find(context);
  if (physicalId === undefined && mayBeInFlight) {
    await context.sleep(inFlightUntil - Date.now());
    physicalId = await handlers.find(context);
  }
  if (physicalId !== undefined) await context.record({ physicalId });
}
