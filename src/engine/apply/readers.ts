// A look-up's record keeps the stack that it reads from being deleted, but only from the moment that it is stored.

import { stackReadBy } from '../../plugin/index.js';
import type { Instance } from '../model/instance.js';
import type { Run } from '../run/run.js';

/** Throws if the instance has read a stack whose deletion began before the instance was on record. */
export async function checkReadStackStays({ journal, evaluator }: Run, { physicalId }: Instance): Promise<void> {
  const id = stackReadBy(physicalId);
  if (id === undefined) return;
  await journal.commit();
  // A deletion looks for readers in a transaction of that stack, so one of the two is sure to see the other.
  const stack = await evaluator.store.withStack(id, ({ stacks }) => stacks.get(id));
  if (stack?.action === 'DELETE' && stack.status !== 'FAILED')
    throw new Error(`The stack ${stack.name} was deleted while its outputs were read.`);
}
