// Requests about one resource.

import type { StackSummary, TreeRecords } from '../../store/index.js';
import type { Json } from '../../template/index.js';
import { signalHandlersOf } from '../apply/creation-policy.js';
import type { HookTicket } from '../evaluate/guest-access.js';
import { loneState } from '../guests/keys.js';
import { messageOf, Refusal } from '../model/errors.js';
import type { Instance } from '../model/instance.js';
import { transition } from '../model/instance.js';
import { checkIsReadable } from '../model/instance-record.js';
import { instanceNamed, instanceWithId } from '../model/lone-instance.js';
import type { Supervisor } from '../ownership/supervisor.js';
import { RecordChanges, readIdle, underLeases } from './idle-change.js';

/** @limit Signals: Characters of a signal, such as a deployment's answer */
const MAX_SIGNAL_CHARACTERS = 1_048_576;

/** @limit Signals: Characters of an `Idempotency-Key` */
const MAX_KEY_CHARACTERS = 255;

export interface SignalOptions {
  /** One that is not the current instance of the name. */
  readonly instance?: Instance;
  /** For a day, further signals to this resource with the same key are accepted and do nothing. */
  readonly idempotencyKey?: string;
}

const noSuchResource = (stack: StackSummary, name: string): Refusal =>
  new Refusal('not-found', `The Resource (${name}) could not be found in Stack ${stack.name}.`);

/** `name` may also be a physical id. */
async function requireInstance(records: TreeRecords, stack: StackSummary, name: string): Promise<Instance> {
  const instance = (await instanceNamed(records, stack, name)) ?? (await instanceWithId(records, stack, name));
  if (!instance) throw noSuchResource(stack, name);
  return instance;
}

/**
 * The next update replaces an unhealthy resource. `name` may also be a physical id. A mark reads and writes in one
 * transaction, so that marks which come at once wait for each other.
 */
export function markHealth(
  supervisor: Supervisor,
  stack: StackSummary,
  name: string,
  isUnhealthy: boolean,
  reason = 'state changed by resource_mark_unhealthy api',
): Promise<void> {
  return supervisor.store.withStack(stack.rootId, async (transaction) => {
    const seen = await readIdle(supervisor, transaction);
    const instance = await requireInstance(transaction, stack, name);
    checkIsReadable(instance);
    const { phase } = instance.lifecycle;
    const isMarked = instance.action === 'CHECK' && instance.status === 'FAILED';
    if ((phase !== 'live' && phase !== 'creating') || !(isUnhealthy || isMarked)) return;

    const changes = new RecordChanges();
    transition(changes, instance, { kind: 'marked', isUnhealthy });
    Object.assign(instance, { action: 'CHECK', status: isUnhealthy ? 'FAILED' : 'COMPLETE', reason });
    await underLeases(supervisor, transaction, [seen], (transactionOf) =>
      changes.write(transactionOf(seen), supervisor.clock.now()),
    );
  });
}

/** Accepts a signal durably. The stack's owner acts on it afterwards. */
export async function signalResource(
  supervisor: Supervisor,
  stack: StackSummary,
  name: string,
  payload: Json,
  { instance, idempotencyKey }: SignalOptions = {},
): Promise<void> {
  if (idempotencyKey && idempotencyKey.length > MAX_KEY_CHARACTERS)
    throw new Refusal('invalid', `An idempotency key holds at most ${MAX_KEY_CHARACTERS} characters.`);
  const target = instance ?? (await instanceNamed(supervisor.store.tree(stack.rootId), stack, name));
  if (!target) throw noSuchResource(stack, name);
  const signal = signalHandlersOf(supervisor.catalog, target);
  if (!signal) throw new Refusal('not-supported', `The resource ${name} (${target.type}) takes no signal.`);

  const { stacks } = supervisor.store.urgent.tree(stack.rootId);
  const root = stack.depth === 0 ? stack : ((await stacks.get(stack.rootId)) ?? stack);
  const isOutOfService = signal.whenIdle && (root.action === 'SUSPEND' || root.action === 'DELETE');
  if (target.lifecycle.phase === 'planned' || isOutOfService) {
    const state = `it is ${target.action}_${target.status} and its stack ${root.action}_${root.status}`;
    throw new Refusal('not-supported', `The resource ${name} takes no signal while ${state}.`);
  }
  if (JSON.stringify(payload).length > MAX_SIGNAL_CHARACTERS)
    throw new Refusal('limit', `A signal holds at most ${MAX_SIGNAL_CHARACTERS} characters.`);
  try {
    signal.check?.(loneState(supervisor, target), payload);
  } catch (error) {
    throw new Refusal('invalid', messageOf(error));
  }

  const time = supervisor.clock.now();
  const message = { kind: 'signal', stackId: stack.id, resource: name, instanceId: target.id, payload, time } as const;
  const key = idempotencyKey ? `${target.id} ${idempotencyKey}` : undefined;
  if (!(await supervisor.signals.add(stack.rootId, { message, key })))
    throw new Refusal('not-supported', `The stack ${root.name} has failed, and takes no signal until it is updated.`);
}

export async function clearHook(
  supervisor: Supervisor,
  stack: StackSummary,
  name: string,
  hook: string,
): Promise<void> {
  const tree = await supervisor.trees.read(stack.rootId);
  const instances = tree.stacks.get(stack.id)?.named(name) ?? [];
  if (!instances.some(({ features }) => features.hook === hook)) {
    const resource = (await requireInstance(supervisor.store.tree(stack.rootId), stack, name)).name;
    throw new Refusal('invalid', `The resource ${resource} is not waiting at the hook "${hook}".`);
  }
  await supervisor.send(stack.rootId, { kind: 'clear-hook', stackId: stack.id, resource: name, hook });
}

/** For a ticket whose signature has been checked. False if that pause is over. */
export async function answerHook(
  supervisor: Supervisor,
  { stackId, ticket }: HookTicket,
  abort: boolean,
): Promise<boolean> {
  const stack = await supervisor.store.allProjects.stacks.get(stackId);
  const node = stack && (await supervisor.trees.read(stack.rootId)).stacks.get(stackId);
  const instance = node?.instances().find(({ features }) => features.hookTicket === ticket);
  const hook = instance?.features.hook;
  if (!stack || !hook) return false;
  await supervisor.send(stack.rootId, { kind: 'clear-hook', stackId, resource: instance.name, hook, ticket, abort });
  return true;
}
