// What reaches a stack's owner through the inbox, from any process.
import type { Database, Store } from '../store/index.js';
import type { Json } from '../template/index.js';
import { signalHandlersOf } from './creation-policy.js';
import type { Instance } from './instance.js';
import type { Run } from './run.js';
import { receiveSignal } from './signals.js';

interface Addressed {
  readonly stackId: string;
  readonly resource: string;
}

export type Message =
  | { readonly kind: 'wake' }
  | { readonly kind: 'cancel'; readonly operation: number }
  | ({
      readonly kind: 'clear-hook';
      readonly hook: string;
      readonly ticket?: string;
      readonly abort?: boolean;
    } & Addressed)
  | ({
      readonly kind: 'signal';
      readonly instanceId: string;
      readonly payload: Json;
      readonly time: number;
    } & Addressed);

export async function postMessage(store: Store, db: Database, rootId: string, message: Message): Promise<void> {
  await db
    .insertInto('inbox')
    .values({ rootId, body: store.cipher.seal(JSON.stringify(message)) })
    .execute();
}

export async function hasMessages(db: Database, rootId: string): Promise<boolean> {
  return (
    (await db.selectFrom('inbox').select('sequence').where('rootId', '=', rootId).limit(1).executeTakeFirst()) !==
    undefined
  );
}

const addressees = ({ tree }: Run, { stackId, resource }: Addressed): readonly Instance[] =>
  tree.stacks.get(stackId)?.named(resource) ?? [];

export const clearedHooks = ({ options }: Run, { progress: { cleared } }: Instance): readonly string[] =>
  cleared?.operation === options.operation.number ? cleared.hooks : [];

/** False if the message must wait until the operation has ended. */
function handle(message: Message, run: Run): boolean {
  const { operation } = run.options;
  if (message.kind === 'cancel' && operation.number === message.operation && run.isOperation) {
    run.stop('cancelled', `Stack ${operation.action} cancelled.`);
    // It stays until the operation has ended, since another run or owner may take that up.
    return false;
  } else if (message.kind === 'clear-hook') {
    for (const instance of addressees(run, message).filter(({ progress }) => progress.hook === message.hook)) {
      if (message.ticket !== undefined && message.ticket !== instance.progress.hookTicket) continue;
      Object.assign(instance.progress, {
        hook: undefined,
        hookTicket: undefined,
        hookAborted: message.abort || undefined,
        cleared: { operation: operation.number, hooks: [...new Set([...clearedHooks(run, instance), message.hook])] },
      });
      run.journal.note(instance, { reason: `Hook ${message.hook} is ${message.abort ? 'aborted' : 'cleared'}` });
      run.news.emit(instance.id);
    }
  } else if (message.kind === 'signal') {
    const instance = addressees(run, message).find(({ id }) => id === message.instanceId);
    const whenIdle = instance && signalHandlersOf(run.session.catalog, instance)?.whenIdle;
    if (whenIdle && run.isOperation) return false;
    if (instance && !(whenIdle && operation.action === 'SUSPEND'))
      receiveSignal(run, instance, message.payload, message.time);
  }
  return true;
}

/** A message leaves the store in the same transaction as its effects arrive, so each counts exactly once. */
export class Inbox {
  private last = 0;
  private held: { sequence: number; message: Message }[] = [];

  constructor(
    private readonly store: Store,
    private readonly rootId: string,
  ) {}

  async deliverTo(run: Run): Promise<void> {
    const { db, cipher } = this.store;
    const rows = await db
      .selectFrom('inbox')
      .selectAll()
      .where('rootId', '=', this.rootId)
      .where('sequence', '>', this.last)
      .orderBy('sequence')
      .execute();
    const fresh = rows
      .filter(({ sequence }) => sequence > this.last)
      .map(({ sequence, body }) => ({ sequence, message: JSON.parse(cipher.open(body)) as Message }));
    this.last = fresh.at(-1)?.sequence ?? this.last;
    this.held = [...this.held, ...fresh].filter(({ sequence, message }) => {
      const isHandled = !run.isClosed && handle(message, run);
      if (isHandled) run.journal.markHandled(sequence);
      return !isHandled;
    });
  }

  /** Call it in the transaction that ends an operation. */
  async dropCancels(db: Database, operation: number): Promise<void> {
    const spent = this.held
      .filter(({ message }) => message.kind === 'cancel' && message.operation === operation)
      .map(({ sequence }) => sequence);
    this.held = this.held.filter(({ sequence }) => !spent.includes(sequence));
    if (spent.length > 0) await db.deleteFrom('inbox').where('sequence', 'in', spent).execute();
  }
}
