// Heat's hooks: the environment names points at which a resource waits until someone clears them.

import { randomUUID } from 'node:crypto';
import { hookUrl } from '../evaluate/guest-access.js';
import type { Instance } from '../model/instance.js';
import { pathOf } from '../model/instance.js';
import type { HookAnswer } from '../model/request.js';
import { HandlerContext } from '../run/handler-context.js';
import type { Run } from '../run/run.js';
import { perRun } from '../run/run.js';
import { failure } from '../run/step.js';

/** Each is an instance's id and a hook. */
const reachedIn = perRun(() => new Set<string>());

const clearedHooks = ({ options }: Run, { features: { cleared } }: Instance): readonly string[] =>
  cleared?.operation === options.operation.number ? cleared.hooks : [];

function callWebhooks(run: Run, { notices }: HandlerContext, instance: Instance, hook: string): void {
  const sinks = run.journal.sinks.filter(({ type }) => type === 'hook-webhook');
  if (sinks.length === 0) return;
  const ticket = { stackId: instance.stack.row.id, ticket: randomUUID() };
  instance.features.hookTicket = ticket.ticket;
  const urls = {
    continue_url: hookUrl(run.evaluator, ticket, 'continue'),
    abort_url: hookUrl(run.evaluator, ticket, 'abort'),
  };
  const { id, name } = run.tree.root.row;
  const payload = { stack_id: id, stack_name: name, resource: pathOf(instance).join('/'), hook, ...urls };
  for (const sink of sinks) notices.send(sink, 'convect.hook', payload);
}

export async function pauseAtHook(run: Run, instance: Instance, hook: string, hooks: readonly string[]): Promise<void> {
  if (!hooks.includes(hook)) return;
  const action = hook.slice(hook.indexOf('-') + 1).toUpperCase();
  const { features } = instance;
  const context = new HandlerContext(run, instance, false);
  const key = `${instance.id} ${hook}`;
  // A hook that was cleared before a crash is passed once. A rolling update may rightly come to it a second time.
  const isPast = run.isOperation && !reachedIn(run).has(key) && clearedHooks(run, instance).includes(hook);
  reachedIn(run).add(key);
  if (!isPast) {
    features.hook = hook;
    run.wake(instance.stack);
    run.journal.note(instance, { reason: `${action} paused until Hook ${hook} is cleared` });
    callWebhooks(run, context, instance, hook);
  }
  try {
    await context.waitFor(`the hook ${hook} to be cleared`, async () => isPast || !features.hook);
    if (features.hookAborted) throw new Error(`The receiver of the hook ${hook} aborted it.`);
  } catch (error) {
    if (!run.halt.willResume)
      Object.assign(features, { hook: undefined, hookTicket: undefined, hookAborted: undefined });
    throw failure(run, instance, action, error);
  }
}

/** Ends the instance's pause, if the answer is for that one. */
export function takeHookAnswer(run: Run, instance: Instance, { hook, ticket, abort }: HookAnswer): void {
  const { features } = instance;
  if (features.hook !== hook || (ticket !== undefined && ticket !== features.hookTicket)) return;
  const hooks = [...new Set([...clearedHooks(run, instance), hook])];
  const cleared = { operation: run.options.operation.number, hooks };
  Object.assign(features, { hook: undefined, hookTicket: undefined, hookAborted: abort || undefined, cleared });
  run.journal.note(instance, { reason: `Hook ${hook} is ${abort ? 'aborted' : 'cleared'}` });
  run.news.emit(instance.id);
}
