import type { Sliced } from '../values/sliced.js';
import { currentStep } from './budget.js';

export function atOnce<T>(work: Sliced<T>): T {
  for (;;) {
    const next = work.next();
    if (next.done) return next.value;
  }
}

interface Progress<T> {
  readonly work: Sliced<T>;
  outcome?: { readonly value: T } | { readonly error: unknown };
}

/** Runs work that may suspend the step in hand. The step's next run finds the work by `key`, and goes on with it. */
export function inSlices<T>(key: unknown, start: () => Sliced<T>): T {
  const step = currentStep();
  if (!step?.maySuspend) return atOnce(start());
  const started = (step.memo.get(inSlices) ?? new Map()) as Map<unknown, Progress<T>>;
  const progress = started.get(key) ?? { work: start() };
  step.memo.set(inSlices, started.set(key, progress));
  while (!progress.outcome) {
    const before = performance.now();
    try {
      const next = progress.work.next();
      if (next.done) progress.outcome = next;
    } catch (error) {
      if (step.pending) {
        // A throw ends a generator, so work that was suspended from within starts again.
        started.delete(key);
        throw error;
      }
      progress.outcome = { error };
    }
    step.save(performance.now() - before);
  }
  if ('error' in progress.outcome) throw progress.outcome.error;
  return progress.outcome.value;
}

const ITEMS_IN_A_SLICE = 64;

/** Builds a map with `inSlices`. */
export function mapInSlices<Item, Made>(
  key: unknown,
  items: Iterable<Item>,
  make: (item: Item) => readonly [string, Made],
): Map<string, Made> {
  return inSlices(key, function* () {
    const map = new Map<string, Made>();
    for (const item of items) if (map.set(...make(item)).size % ITEMS_IN_A_SLICE === 0) yield;
    return map;
  });
}
