// Hands the ids that a plan has looked up to the first run of its operation, if that is in this process.
import { LRUCache } from 'lru-cache';
import type { Operation } from '../../store/index.js';
import type { PlannedIds } from '../evaluate/names.js';
import type { Clock } from '../model/clock.js';

/** A user may take long to consent, and then the apply looks names up again. */
const LAST_MS = 30_000;

export interface Lookups {
  readonly ids: PlannedIds;
  /** When the plan was made. */
  readonly time: number;
}

type Started = Pick<Operation, 'rootId' | 'number' | 'goalId'>;

const keyOf = ({ rootId, number, goalId }: Started): string => `${rootId} ${number} ${goalId}`;

export class HandedIds {
  private readonly waiting = new LRUCache<string, Lookups>({ max: 1000 });

  constructor(private readonly now: Clock['now']) {}

  give(operation: Started, lookups: Lookups | undefined): void {
    if (lookups?.ids.size) this.waiting.set(keyOf(operation), lookups);
  }

  take(operation: Started): PlannedIds | undefined {
    const lookups = this.waiting.get(keyOf(operation));
    this.waiting.delete(keyOf(operation));
    return lookups && this.now() - lookups.time < LAST_MS ? lookups.ids : undefined;
  }
}
