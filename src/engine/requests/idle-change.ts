// Changes to the records of idle stacks, which need no owner.

import type {
  FencedTransaction,
  NewOperation,
  StackSummary,
  StackTransaction,
  TreeRecords,
} from '../../store/index.js';
import { Refusal } from '../model/errors.js';
import type { Instance, Recorder, StackNode } from '../model/instance.js';
import { instanceEvent, instanceToRecord } from '../model/instance-record.js';
import { checkIsIdle } from '../model/stack-actions.js';
import type { Supervisor } from '../ownership/supervisor.js';
import type { Current } from './stack-checks.js';
import { activityOf, checkIsAtRest, checkIsLiveRoot, readCurrent } from './stack-checks.js';

export interface IdleStack extends Current {
  /** Differs once anything at all has changed the stack's records, since each owner raises the fence. */
  readonly revision: string;
}

export async function readIdle(supervisor: Supervisor, records: TreeRecords): Promise<IdleStack> {
  const current = await readCurrent(supervisor, records);
  checkIsAtRest(supervisor, current);
  checkIsIdle(activityOf(current));
  return { ...current, revision: `${current.root.revision}.${current.root.fence}` };
}

export async function idleStack(supervisor: Supervisor, stack: StackSummary): Promise<IdleStack> {
  checkIsLiveRoot(stack);
  return readIdle(supervisor, supervisor.store.tree(stack.id));
}

export const changedMeanwhile = (name: string): Refusal =>
  new Refusal('stale', `The stack ${name} changed meanwhile, so nothing was done. Try again.`);

/** It finds each stack's transaction in `transactionOf`. */
type Write<T> = (transactionOf: (stack: IdleStack) => FencedTransaction) => Promise<T>;

/** Runs `write` under the leases of the stacks, unless one of them has changed since it was seen. */
export async function underLeases<T>(
  { leaseHolder }: Supervisor,
  first: StackTransaction,
  seen: readonly IdleStack[],
  write: Write<T>,
): Promise<T> {
  const fenced = new Map<string, FencedTransaction>();
  for (const { stack, root } of seen) {
    const transaction = await first.including(stack.id);
    const lease = await transaction.takeLease(leaseHolder);
    const own = lease?.fence === root.fence + 1 ? await transaction.fence(lease) : undefined;
    if (own?.rootAtStart.revision !== root.revision || !(await own.inbox.isEmpty())) throw changedMeanwhile(stack.name);
    fenced.set(stack.id, own);
  }
  const result = await write(({ stack }) => fenced.get(stack.id) as FencedTransaction);
  for (const transaction of fenced.values()) {
    await transaction.raiseRevision();
    await transaction.releaseLease();
  }
  return result;
}

/** For a change that takes too long to work out inside its transaction, as one that reads a whole tree does. */
export function whileUnchanged<T>(supervisor: Supervisor, seen: readonly IdleStack[], write: Write<T>): Promise<T> {
  // The stacks are locked in one order, so that two of these cannot wait for each other.
  const ordered = seen.toSorted((a, b) => a.stack.id.localeCompare(b.stack.id));
  return supervisor.store.withStack(ordered[0]?.stack.id ?? '', (first) =>
    underLeases(supervisor, first, ordered, write),
  );
}

/** Rows of one tree that are written together, with no journal. */
export class RecordChanges implements Recorder {
  /** Nested stacks only. */
  readonly stacks: StackNode[] = [];
  readonly instances = new Set<Instance>();
  readonly removed: Instance[] = [];

  touch(instance: Instance): void {
    this.instances.add(instance);
  }

  /** Each instance that has had an action gets an event. */
  write(transaction: FencedTransaction, time: number): Promise<void> {
    const instances = [...this.instances];
    const removed = new Map<string, string[]>(this.removed.map(({ stack }) => [stack.row.id, []]));
    for (const { stack, id } of this.removed) removed.get(stack.row.id)?.push(id);
    return transaction.write({
      stacks: this.stacks.map(({ row }) => row),
      resources: instances.map(instanceToRecord),
      removed,
      events: instances.filter(({ action }) => action !== 'INIT').map((instance) => instanceEvent(instance, time)),
    });
  }
}

/** Adds an operation that is over as soon as it starts. */
export async function recordOperation(
  transaction: FencedTransaction,
  operation: NewOperation,
  reason = `Stack ${operation.action} completed successfully`,
): Promise<number> {
  const { action } = operation;
  const number = await transaction.startOperation(operation);
  const outcome = { status: 'COMPLETE', reason, settled: action === 'ADOPT', deleted: action === 'DELETE' } as const;
  await transaction.finishOperation({ number, action }, outcome);
  return number;
}
