// Puts signals in their stacks' inboxes. A stack's transactions run one at a time, so the signals that arrive during one
// share the next, instead of each holding a connection while it waits.
import pLimit from 'p-limit';
import { MAX_FAILURES, type StackTransaction } from '../../store/index.js';
import type { Message } from '../model/request.js';

const SIGNALS_AT_ONCE = 64;
/** Fewer than the connections of `Store.urgent`, so that polls never queue behind signals. */
const TRANSACTIONS_AT_ONCE = 5;

export interface Signal {
  readonly message: Message;
  /** A signal whose key the inbox knows is dropped. */
  readonly key: string | undefined;
}

interface Batch {
  readonly signals: Signal[];
  readonly isAccepted: Promise<boolean>;
  hasBegun: boolean;
}

type Submit = (rootId: string, work: (transaction: StackTransaction) => Promise<boolean>) => Promise<boolean>;

async function post({ inbox }: StackTransaction, signals: readonly Signal[]): Promise<void> {
  const messages: Message[] = [];
  for (const { message, key } of signals) if (key === undefined || (await inbox.admitKey(key))) messages.push(message);
  await inbox.post(...messages);
}

export class SignalQueue {
  /** By root stack. */
  private readonly newest = new Map<string, Batch>();
  private readonly inTurn = pLimit(TRANSACTIONS_AT_ONCE);

  constructor(private readonly submit: Submit) {}

  /** Resolves once the signal is durable. False if the stack has failed so often that it takes none. */
  add(rootId: string, signal: Signal): Promise<boolean> {
    const newest = this.newest.get(rootId);
    const hasRoom = newest && !newest.hasBegun && newest.signals.length < SIGNALS_AT_ONCE;
    const batch = hasRoom ? newest : this.batchAfter(rootId, newest);
    batch.signals.push(signal);
    return batch.isAccepted;
  }

  private batchAfter(rootId: string, earlier: Batch | undefined): Batch {
    const isAccepted = Promise.allSettled([earlier?.isAccepted])
      .then(() => this.inTurn(() => this.write(rootId, batch)))
      .finally(() => this.newest.get(rootId) === batch && this.newest.delete(rootId));
    const batch: Batch = { signals: [], isAccepted, hasBegun: false };
    this.newest.set(rootId, batch);
    return batch;
  }

  private write(rootId: string, batch: Batch): Promise<boolean> {
    batch.hasBegun = true;
    return this.submit(rootId, async (transaction) => {
      const isTaking = ((await transaction.root())?.failures ?? 0) < MAX_FAILURES;
      if (isTaking) await post(transaction, batch.signals);
      return isTaking;
    });
  }
}
