// What reaches a stack's owner through the inbox, from any process.
import type { Database, Store } from '../store/index.js';
import type { Journal } from './journal.js';
import type { Run } from './run.js';
import type { Tree } from './tree.js';

interface Addressed {
  readonly stackId: string;
  readonly resource: string;
}

export type Message =
  | { readonly kind: 'cancel'; readonly operation: number }
  | ({ readonly kind: 'clear-hook'; readonly hook: string } & Addressed);

export async function postMessage(store: Store, db: Database, rootId: string, message: Message): Promise<void> {
  await db
    .insertInto('inbox')
    .values({ rootId, body: store.cipher.seal(JSON.stringify(message)) })
    .execute();
}

export async function readMessages(
  store: Store,
  rootId: string,
  after: number,
): Promise<{ sequence: number; message: Message }[]> {
  const rows = await store.db
    .selectFrom('inbox')
    .selectAll()
    .where('rootId', '=', rootId)
    .where('sequence', '>', after)
    .orderBy('sequence')
    .execute();
  return rows.map(({ sequence, body }) => ({ sequence, message: JSON.parse(store.cipher.open(body)) }));
}

/** `run` is absent while the stack is idle. */
export function handleMessage(message: Message, tree: Tree, journal: Journal, run: Run | undefined): void {
  if (message.kind === 'cancel') {
    if (run?.options.operation.number === message.operation)
      run.stop('cancelled', `Stack ${run.options.operation.action} cancelled.`);
    return;
  }
  for (const instance of tree.stacks.get(message.stackId)?.named(message.resource) ?? []) {
    if (instance.progress.hook !== message.hook) continue;
    instance.progress.hook = undefined;
    journal.note(instance, { reason: `Hook ${message.hook} is cleared` });
    run?.news.emit(instance.id);
  }
}
