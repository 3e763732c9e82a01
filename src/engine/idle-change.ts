// Changes to the records of idle stacks that need no owner: read first, then write only if nothing has happened since.
import {
  type Database,
  getRoot,
  getStack,
  type RootRow,
  releaseLease,
  type StackSummary,
  type Store,
  writeBatch,
} from '../store/index.js';
import { Refusal } from './errors.js';
import type { Host } from './host.js';
import { type Instance, instanceToRow } from './instance.js';
import { hasMessages } from './messages.js';
import { checkIsFree, checkIsIdle, checkIsLiveRoot } from './stack-checks.js';
import type { StackNode } from './tree.js';

export interface IdleStack {
  readonly stack: StackSummary;
  readonly root: RootRow;
  /** Differs once anything has changed the stack, since each owner raises the fence. */
  readonly revision: string;
}

export async function idleStack(db: Database, { id, name }: Pick<StackSummary, 'id' | 'name'>): Promise<IdleStack> {
  const [stack, root] = [await getStack(db, id), await getRoot(db, id)];
  if (stack) checkIsLiveRoot(stack);
  if (!stack || !root) throw new Refusal('not-found', `The Stack (${name}) could not be found.`);
  checkIsFree(stack, root);
  checkIsIdle(stack);
  return { stack, root, revision: `${root.operation}.${root.fence}` };
}

export const changedMeanwhile = (name: string): Refusal =>
  new Refusal('busy', `The stack ${name} changed meanwhile, so nothing was done. Try again.`);

/** Runs `write` in one transaction, under the leases of all the stacks. */
export function whileUnchanged<T>(
  host: Host,
  seen: readonly IdleStack[],
  write: (db: Database) => Promise<T>,
): Promise<T> {
  // In one order, so that two of these cannot wait for each other.
  const ordered = seen.toSorted((a, b) => a.stack.id.localeCompare(b.stack.id));
  return host.store.transaction(async (db) => {
    for (const { stack, root } of ordered) {
      await host.store.backend.lock(db, stack.id);
      const lease = await host.takeLease(db, stack.id);
      const now = await getRoot(db, stack.id);
      const isSame =
        lease?.fence === root.fence + 1 && now?.operation === root.operation && now.protection === root.protection;
      if (!isSame || (await hasMessages(db, stack.id))) throw changedMeanwhile(stack.name);
      await releaseLease(db, lease);
    }
    return write(db);
  }, ordered[0]?.stack.id);
}

interface Records {
  /** Nested stacks only. */
  readonly stacks?: readonly StackNode[];
  readonly instances?: readonly Instance[];
  readonly removed?: readonly Pick<Instance, 'id' | 'stack'>[];
}

/** Writes rows of one tree. Each instance that has had an action gets an event. */
export function writeRecords(
  store: Store,
  db: Database,
  rootId: string,
  { stacks = [], instances = [], removed = [] }: Records,
): Promise<void> {
  const resources = instances.map((instance) => instanceToRow(store, instance));
  const events = resources
    .filter(({ action }) => action !== 'INIT')
    .map(({ stackId, name, type, physicalId, action, status, reason }) => {
      const subject = { rootId, stackId, resourceName: name, resourceType: type, physicalId };
      return { ...subject, action, status, reason, properties: null, time: Date.now() };
    });
  const byStack = new Map<string, string[]>(removed.map(({ stack }) => [stack.row.id, []]));
  for (const { stack, id } of removed) byStack.get(stack.row.id)?.push(id);
  const rest = { notices: [], softwareConfigs: new Map(), handled: [] };
  return writeBatch(db, { rootId, stacks: stacks.map(({ row }) => row), resources, removed: byStack, events, ...rest });
}
