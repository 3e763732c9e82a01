// Heat's hooks: the environment names points at which a resource waits until someone clears them.
import { randomUUID } from 'node:crypto';
import { type Cipher, getStack } from '../store/index.js';
import { HandlerContext } from './handler-context.js';
import type { Host } from './host.js';
import { type Instance, pathOf } from './instance.js';
import { clearedHooks, postMessage } from './messages.js';
import type { Run } from './run.js';
import { failure } from './step.js';

export const HOOK_ROUTE = '/v1/hooks';

/** Names one pause of one resource. */
export interface HookTicket {
  readonly stackId: string;
  readonly ticket: string;
}

export const hookSignature = (cipher: Cipher, { stackId, ticket }: HookTicket): string =>
  cipher.derive(`hook ${stackId} ${ticket}`);

function callWebhooks(run: Run, { notices }: HandlerContext, instance: Instance, hook: string): void {
  const sinks = run.journal.sinks.filter(({ type }) => type === 'hook-webhook');
  if (sinks.length === 0) return;
  const [stackId, ticket] = [instance.stack.row.id, randomUUID()];
  instance.progress.hookTicket = ticket;
  const { url } = run.session.guests;
  const signature = hookSignature(run.options.services.store.cipher, { stackId, ticket });
  const urlTo = (verdict: string): string | null =>
    url ? `${url}${HOOK_ROUTE}/${stackId}/${ticket}/${verdict}?Signature=${encodeURIComponent(signature)}` : null;
  const { id, name } = run.tree.root.row;
  const payload = { stack_id: id, stack_name: name, resource: pathOf(instance).join('/'), hook };
  for (const sink of sinks)
    notices.send(sink, 'convect.hook', { ...payload, continue_url: urlTo('continue'), abort_url: urlTo('abort') });
}

export async function pauseAtHook(run: Run, instance: Instance, hook: string, hooks: readonly string[]): Promise<void> {
  if (!hooks.includes(hook)) return;
  const action = hook.slice(hook.indexOf('-') + 1).toUpperCase();
  const { progress } = instance;
  const context = new HandlerContext(run, instance, false);
  const key = `${instance.id} ${hook}`;
  // A rolling update may rightly bring a resource to one hook twice.
  const isPast = run.isOperation && !run.hooksReached.has(key) && clearedHooks(run, instance).includes(hook);
  run.hooksReached.add(key);
  if (!isPast) {
    progress.hook = hook;
    run.wake(instance.stack);
    run.journal.note(instance, { reason: `${action} paused until Hook ${hook} is cleared` });
    callWebhooks(run, context, instance, hook);
  }
  try {
    await context.waitFor(`the hook ${hook} to be cleared`, async () => isPast || !progress.hook);
    if (progress.hookAborted) throw new Error(`The receiver of the hook ${hook} aborted it.`);
  } catch (error) {
    if (run.stopped?.kind !== 'shutdown')
      Object.assign(progress, { hook: undefined, hookTicket: undefined, hookAborted: undefined });
    throw failure(run, instance, action, error);
  }
}

/** False if that pause is over. */
export async function answerHook(host: Host, { stackId, ticket }: HookTicket, abort: boolean): Promise<boolean> {
  const stack = await getStack(host.store.db, stackId);
  const node = stack && (await host.trees.read(stack.rootId)).stacks.get(stackId);
  const instance = node?.instances().find(({ progress }) => progress.hookTicket === ticket);
  const hook = instance?.progress.hook;
  if (!stack || !hook) return false;
  const message = { kind: 'clear-hook', stackId, resource: instance.name, hook, ticket, abort } as const;
  await host.submit(stack.rootId, (db) => postMessage(host.store, db, stack.rootId, message));
  return true;
}
