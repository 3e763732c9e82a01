import { LRUCache } from 'lru-cache';
import type { Store } from '../../store/index.js';
import type { EventSink } from '../../template/index.js';
import { readEnvironment } from '../../template/index.js';
import { readGoal } from './goal.js';
import { ParsedGoal } from './parsed-goal.js';

const CACHED_CHARACTERS = 8_000_000;

function sizeOf({ goal }: ParsedGoal): number {
  let size = 1000;
  for (const text of goal.bundle.files.values()) size += text.length;
  // The newest goal is always kept, even if it is larger than the whole cache.
  return Math.min(size, CACHED_CHARACTERS);
}

/** A cache of stored goals, parsed. A goal's id is its content's fingerprint, so an entry is never stale. */
export class ParsedGoals {
  private readonly cache = new LRUCache<string, ParsedGoal>({ maxSize: CACHED_CHARACTERS, sizeCalculation: sizeOf });

  constructor(private readonly store: Store) {}

  /** A goal that will fill the cache need not share memory with those that it will push out. */
  makeRoomFor(parsedGoal: ParsedGoal): void {
    const isCached = this.cache.get(parsedGoal.goalId) === parsedGoal;
    if (sizeOf(parsedGoal) > CACHED_CHARACTERS / 2 && !isCached) this.cache.clear();
  }

  remember(goalId: string, parsedGoal: ParsedGoal): void {
    parsedGoal.goalId = goalId;
    this.cache.set(goalId, parsedGoal);
  }

  /** The goal's event sinks. Only its environments are parsed, since a delete has no use for the template. */
  async sinksOf(rootId: string, goalId: string): Promise<readonly EventSink[]> {
    const cached = this.cache.get(goalId);
    if (cached) return cached.root?.environment.eventSinks ?? [];
    const { bundle } = await readGoal(this.store.tree(rootId), goalId);
    return readEnvironment(bundle, undefined, () => {}).eventSinks;
  }

  async load(rootId: string, goalId: string): Promise<ParsedGoal> {
    const parsedGoal = this.cache.get(goalId) ?? new ParsedGoal(await readGoal(this.store.tree(rootId), goalId));
    this.remember(goalId, parsedGoal);
    return parsedGoal;
  }
}
