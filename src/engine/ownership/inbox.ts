// An owner's side of the inbox. A message leaves the store in the same transaction as its effects arrive, so each
// counts exactly once.
import type { TreeRecords } from '../../store/index.js';
import { signalHandlersOf } from '../apply/creation-policy.js';
import { takeHookAnswer } from '../apply/hooks.js';
import { receiveSignal } from '../apply/signals.js';
import type { Message } from '../model/request.js';
import type { Run } from '../run/run.js';

/** False if the message must wait until the operation has ended. */
function handle(message: Message, run: Run): boolean {
  const { operation } = run.options;
  if (message.kind === 'wake') return true;
  if (message.kind === 'cancel') {
    // An operation that waits for scaling to end is cancelled when its turn comes.
    if (message.operation > operation.number) return false;
    if (operation.number !== message.operation || !run.isOperation) return true;
    run.halt.stop('cancelled', `Stack ${operation.action} cancelled.`);
    // The cancel stays in the store until the operation has ended, since another run or owner may take that up.
    return false;
  }

  const addressees = run.tree.stacks.get(message.stackId)?.named(message.resource) ?? [];
  if (message.kind === 'clear-hook') {
    for (const instance of addressees) takeHookAnswer(run, instance, message);
    return true;
  }
  const instance = addressees.find(({ id }) => id === message.instanceId);
  const whenIdle = instance && signalHandlersOf(run.evaluator.catalog, instance)?.whenIdle;
  if (whenIdle && run.isOperation && !run.isScaling) return false;
  if (instance && !(whenIdle && operation.action === 'SUSPEND'))
    receiveSignal(run, instance, message.payload, message.time);
  return true;
}

export class Inbox {
  private last = 0;
  private held: { sequence: number; message: Message }[] = [];

  constructor(private readonly records: TreeRecords) {}

  /** `lastMessage` spares a read, where the caller knows the newest message's number. */
  async deliverTo(run: Run, lastMessage = Number.POSITIVE_INFINITY): Promise<void> {
    const read = lastMessage > this.last ? await this.records.inbox.after<Message>(this.last) : [];
    // Two deliveries may overlap, and both read the same messages.
    const fresh = read.filter(({ sequence }) => sequence > this.last);
    this.last = fresh.at(-1)?.sequence ?? this.last;
    this.held = [...this.held, ...fresh].filter(({ sequence, message }) => {
      const isHandled = !run.isClosed && handle(message, run);
      if (isHandled) run.journal.markHandled(sequence);
      return !isHandled;
    });
  }

  /** Forgets the cancels of an operation that is ending. The transaction that ends it must mark these as handled. */
  takeCancels(operation: number): number[] {
    const spent = this.held.filter(({ message }) => message.kind === 'cancel' && message.operation === operation);
    this.held = this.held.filter((each) => !spent.includes(each));
    return spent.map(({ sequence }) => sequence);
  }
}
