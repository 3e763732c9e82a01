// A look-up's record keeps the stack that it reads from being deleted, but only from the moment that it is stored.

import { readerIdOf } from '../../plugin/index.js';
import type { Instance } from '../model/instance.js';
import type { Run } from '../run/run.js';

const READER = readerIdOf('');

/** Throws if the instance has read a stack whose deletion began before the instance was on record. */
export async function checkReadStackStays({ journal, evaluator }: Run, { physicalId }: Instance): Promise<void> {
  if (!physicalId?.startsWith(READER)) return;
  await journal.commit();
  const id = physicalId.slice(READER.length);
  // A deletion looks for readers in a transaction of that stack, so one of the two is sure to see the other.
  const stack = await evaluator.store.withStack(id, ({ stacks }) => stacks.get(id));
  if (stack?.action === 'DELETE' && stack.status !== 'FAILED')
    throw new Error(`The stack ${stack.name} was deleted while its outputs were read.`);
}
