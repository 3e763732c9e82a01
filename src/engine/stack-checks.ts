// What must be true of a stack before it takes a request.
import { type Database, getRoot, getStack, isHeld, type RootRow, type StackSummary } from '../store/index.js';
import { Refusal } from './errors.js';
import { describeHolder, isDead } from './holder.js';

const STACK_NAME = /^[a-zA-Z][a-zA-Z0-9_.-]{0,254}$/;

export function checkStackName(name: string): void {
  if (STACK_NAME.test(name)) return;
  const rule =
    'must start with a letter, hold only letters, digits, "_", "-" and ".", and be at most 255 characters long';
  throw new Refusal('invalid', `The stack name "${name.slice(0, 300)}" is not valid: it ${rule}.`);
}

export function checkIsLiveRoot({ name, parentId, deletedAt }: StackSummary): void {
  if (deletedAt !== null) throw new Refusal('not-found', `The Stack (${name}) could not be found.`);
  if (parentId !== null)
    throw new Refusal('not-supported', `${name} is a nested stack. Change it through its root stack.`);
}

export function checkIsIdle({ name, action, status }: StackSummary): void {
  if (status === 'IN_PROGRESS')
    throw new Refusal('busy', `Stack ${name} already has an action (${action}) in progress.`);
}

/** Refuses a stack that a live process is working on, and says which. */
export function checkIsFree(stack: StackSummary, root: RootRow): void {
  if (!isHeld(root, isDead)) return;
  throw new Refusal(
    'busy',
    `The stack ${stack.name} is ${stack.action}_${stack.status}, and ${describeHolder(root.holder ?? '')} holds it.`,
  );
}

/** The stack as it is inside the transaction that will change it. */
export async function current(
  db: Database,
  id: string,
  { exclusive }: { readonly exclusive?: boolean },
): Promise<[StackSummary, RootRow]> {
  const [stack, root] = [await getStack(db, id), await getRoot(db, id)];
  if (!stack || !root) throw new Refusal('not-found', `The Stack (${id}) could not be found.`);
  checkIsLiveRoot(stack);
  if (exclusive) checkIsFree(stack, root);
  return [stack, root];
}
