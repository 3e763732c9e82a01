// Evaluation is synchronous, and must neither hold the event loop nor grow without end. So it runs in steps that a
// budget watches. A step that takes long is suspended by a throw, and later run again with what it has worked out.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { getHeapStatistics } from 'node:v8';
import { Fault } from '../diagnostics/fault.js';
import { limits } from '../limits.js';
import { startStopwatch } from './stopwatch.js';

const SLICE_MS = 15;
/** A stopwatch costs calls to the system, so only a run that has taken this long, or a costly budget's, starts one. */
const UNTIMED_MS = 1000;
/**
 * The heap is looked at each time that a budget's work has built this much more.
 * @limit Budgets: Bytes that a stack may build or load between two looks at the heap
 */
const HEAP_CHECK_SIZE = 16_000_000;

/** Thrown to suspend a step. It is no `Error`, so that nothing reports it as a fault of the template. */
export const SUSPENDED = Symbol('suspended');

/** Says when work must give way to other work, and lets it. */
export interface Turns {
  readonly isDue: boolean;
  rest(): Promise<void>;
}

export const overLimit = (message: string): Fault => new Fault(message, undefined, { code: 'limit' });

export const isOverLimit = (error: unknown): error is Fault => error instanceof Fault && error.about?.code === 'limit';

/** One synchronous computation, over all its runs. */
export class Step {
  /** Set once this run is suspended. The next one starts when it settles. */
  pending: Promise<unknown> | undefined;
  /** The size of what functions have built in this run. */
  private built = 0;
  private startedAt = 0;
  private stopwatch: (() => number) | undefined;
  /** Milliseconds of this run that the next one need not spend again. */
  private saved = 0;
  private notes: Map<unknown, unknown> | undefined;

  constructor(
    readonly budget: Budget,
    readonly maySuspend: boolean,
  ) {}

  /** Holds results from one run to the next. */
  get memo(): Map<unknown, unknown> {
    this.notes ??= new Map();
    return this.notes;
  }

  run<T>(compute: () => T): T {
    const outer = current;
    current = this;
    this.pending = undefined;
    this.built = this.saved = 0;
    this.startedAt = performance.now();
    this.stopwatch = this.budget.isCostly ? startStopwatch() : undefined;
    try {
      return compute();
    } finally {
      current = outer;
      this.budget.spendTime(this.worked());
    }
  }

  private get elapsed(): number {
    return performance.now() - this.startedAt;
  }

  /** The milliseconds that this run costs its budget. */
  private worked(): number {
    const { elapsed } = this;
    if (elapsed <= limits.freeMilliseconds) return 0;
    if (!this.stopwatch && elapsed > UNTIMED_MS) {
      const since = startStopwatch();
      this.stopwatch = () => UNTIMED_MS + since();
    }
    return this.stopwatch?.() ?? elapsed;
  }

  /** Call it before work that may be costly. */
  check(): void {
    if (this.pending) throw SUSPENDED;
    this.budget.checkTime(this.elapsed > UNTIMED_MS ? this.worked() : 0);
    this.checkRoom(0);
  }

  checkRoom(size: number): void {
    if (this.built + size > limits.builtSize)
      throw overLimit(
        `the functions of one resource or output pass the limit of ${limits.builtSize / 1e6} MB together`,
      );
  }

  /** Counts what an earlier run built. */
  replay(size: number): void {
    this.built += size;
  }

  build(size: number): void {
    this.built += size;
    this.budget.grow(size);
  }

  suspend(until: Promise<unknown> = Promise.resolve()): never {
    this.pending ??= until;
    throw SUSPENDED;
  }

  /** Notes work whose result is in `memo`. It suspends only when most of the run was such work, so that runs get on. */
  save(milliseconds: number): void {
    this.saved += milliseconds;
    if (this.maySuspend && this.saved > SLICE_MS && this.saved > this.elapsed / 2) this.suspend();
  }
}

let current: Step | undefined;

export const currentStep = (): Step | undefined => current;

/** Runs code that could not be run again, such as the start of a call to the cloud. */
export function outsideStep<T>(work: () => T): T {
  const outer = current;
  current = undefined;
  try {
    return work();
  } finally {
    current = outer;
  }
}

/** Runs work in the step in hand, or else at once under a budget of its own. */
export function inStep<T>(work: (step: Step) => T): T {
  const step = current ?? new Step(new Budget(), false);
  return current ? work(step) : step.run(() => work(step));
}

/** What one request, plan or run of an operation may spend on a stack's templates and values. */
export class Budget {
  private milliseconds = 0;
  private keptSize = 0;
  private grown = 0;
  private readonly kept = new Map<string, number>();

  constructor(
    public projectId = '',
    private readonly turns: Turns = { isDue: false, rest: () => nextTurn() },
  ) {}

  /** Runs `compute` as often as it takes to end unsuspended. So it must change nothing that a later run would see. */
  async run<T>(compute: () => T): Promise<T> {
    // Costly steps that became ready together would otherwise run back to back.
    while (this.milliseconds > SLICE_MS && this.turns.isDue) await this.turns.rest();
    const step = new Step(this, true);
    for (;;) {
      try {
        const result = step.run(compute);
        if (!step.pending) return result;
      } catch (error) {
        if (!step.pending) throw this.failure(error);
      }
      await step.pending;
      do await this.turns.rest();
      while (this.turns.isDue);
    }
  }

  /** What `run` throws for an error of its work. */
  protected failure(error: unknown): unknown {
    return error;
  }

  get isCostly(): boolean {
    return this.milliseconds > UNTIMED_MS;
  }

  spendTime(milliseconds: number): void {
    this.milliseconds += Math.max(0, milliseconds - limits.freeMilliseconds);
  }

  checkTime(unspent = 0): void {
    if (this.milliseconds + unspent > limits.stackSeconds * 1000)
      throw overLimit(`evaluating the stack passes the limit of ${limits.stackSeconds} seconds`);
  }

  /** Stacks that are each within their budget can still fill the heap together. Only a large one is stopped for that. */
  grow(size: number): void {
    this.grown += size;
    if (this.grown < HEAP_CHECK_SIZE) return;
    const { used_heap_size, heap_size_limit } = getHeapStatistics();
    if (used_heap_size > heap_size_limit * limits.heapShare)
      throw overLimit(
        `large values may not fill the process's memory past the limit of ${limits.heapShare * 100}%; try again later`,
      );
    this.grown = 0;
  }

  /** Counts the values of a resource or an output. Counting the same one again replaces the earlier figure. */
  keep(nameOf: () => string, size: number): void {
    if (size <= limits.freeSize) return;
    const name = nameOf();
    const added = size - (this.kept.get(name) ?? 0);
    this.kept.set(name, size);
    this.keptSize += added;
    if (this.keptSize > limits.stackSize)
      throw overLimit(`the stack's values pass the limit of ${limits.stackSize / 1e6} MB together`);
    this.grow(added);
  }
}
