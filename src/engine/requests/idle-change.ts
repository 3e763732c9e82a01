// Changes to the records of idle stacks that need no owner: read first, then write only if nothing has happened since.

import type { FencedTransaction, NewOperation, StackSummary } from '../../store/index.js';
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

export async function idleStack(supervisor: Supervisor, stack: StackSummary): Promise<IdleStack> {
  checkIsLiveRoot(stack);
  const current = await readCurrent(supervisor, supervisor.store.tree(stack.id));
  checkIsAtRest(supervisor, current);
  checkIsIdle(activityOf(current));
  return { ...current, revision: `${current.root.revision}.${current.root.fence}` };
}

export const changedMeanwhile = (name: string): Refusal =>
  new Refusal('busy', `The stack ${name} changed meanwhile, so nothing was done. Try again.`);

/** Runs `write` in one transaction, under the leases of all the stacks. It finds each stack's transaction by its id. */
export function whileUnchanged<T>(
  { store, leaseHolder }: Supervisor,
  seen: readonly IdleStack[],
  write: (transactionOf: (stack: IdleStack) => FencedTransaction) => Promise<T>,
): Promise<T> {
  // The stacks are locked in one order, so that two of these cannot wait for each other.
  const ordered = seen.toSorted((a, b) => a.stack.id.localeCompare(b.stack.id));
  return store.withStack(ordered[0]?.stack.id ?? '', async (first) => {
    const fenced = new Map<string, FencedTransaction>();
    for (const { stack, root } of ordered) {
      const transaction = await first.including(stack.id);
      const lease = await transaction.takeLease(leaseHolder);
      const own = lease?.fence === root.fence + 1 ? await transaction.fence(lease) : undefined;
      if (own?.rootAtStart.revision !== root.revision || !(await own.inbox.isEmpty()))
        throw changedMeanwhile(stack.name);
      fenced.set(stack.id, own);
    }
    const result = await write(({ stack }) => fenced.get(stack.id) as FencedTransaction);
    for (const transaction of fenced.values()) {
      await transaction.raiseRevision();
      await transaction.releaseLease();
    }
    return result;
  });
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
