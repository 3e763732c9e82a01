// Failures that a test has ordered. They are stored, so that whichever process serves the next create sees them.

import { randomUUID } from 'node:crypto';
import type { Context } from './context.js';

export function orderFailure({ store }: Context, kind: string, message: string): void {
  store.put('failures', { id: randomUUID(), name: kind, message });
}

/** The message that the thing now being made must fail with, if any. */
export function takeFailure({ store }: Context, kind: string): string | undefined {
  const [failure] = store.scan('failures', { by: ['name', kind] });
  if (failure) store.delete('failures', failure.id);
  return failure?.message as string | undefined;
}
