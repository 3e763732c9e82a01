// Hands what a plan has found out to the first run of its operation, if that is in this process.
import { LRUCache } from 'lru-cache';
import type { Operation } from '../../store/index.js';
import type { PlannedIds } from '../evaluate/names.js';
import type { Answers } from '../model/answers.js';
import type { Clock } from '../model/clock.js';
import type { Tree } from '../model/tree.js';
import type { UpToDate } from '../plan/up-to-date.js';

/** A user may take long to consent, and then the apply finds everything out again. */
const LAST_MS = 30_000;

export interface Findings {
  readonly ids: PlannedIds;
  readonly answers: Answers;
  /** It holds for the very tree that was planned. It is weak, since another process may take the operation. */
  readonly upToDate?: WeakMap<Tree, UpToDate>;
  /** When the plan was made. */
  readonly time: number;
}

type OperationKey = Pick<Operation, 'rootId' | 'number' | 'goalId'>;

const keyOf = ({ rootId, number, goalId }: OperationKey): string => `${rootId} ${number} ${goalId}`;

export class HandedFindings {
  private readonly waiting = new LRUCache<string, Findings>({ max: 1000 });

  constructor(private readonly now: Clock['now']) {}

  give(operation: OperationKey, findings: Findings): void {
    this.waiting.set(keyOf(operation), findings);
  }

  take(operation: OperationKey): Findings | undefined {
    const findings = this.waiting.get(keyOf(operation));
    this.waiting.delete(keyOf(operation));
    if (!findings) return undefined;
    const { ids, time } = findings;
    const isFresh = (): boolean => this.now() - time < LAST_MS;
    // A run may come to the first use of a name much later.
    return isFresh() ? { ...findings, ids: { get: (key) => (isFresh() ? ids.get(key) : undefined) } } : undefined;
  }
}
