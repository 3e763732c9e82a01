import {
  Budget,
  currentStep,
  footprint,
  isOverLimit,
  type Problem,
  type Report,
  type Value,
} from '../../template/index.js';
import { Refusal } from './errors.js';
import { notePresence, turnOf } from './turns.js';

const SLICE_MS = 12;
const ITEMS_BETWEEN_LOOKS = 64;
const ITEMS_SORTED_AT_ONCE = 2000;
const LARGE_VALUE_BYTES = 500_000;

/** An excess that the work does not report at a place in a template is a refusal. */
class RefusingBudget extends Budget {
  protected override failure(error: unknown): unknown {
    return isOverLimit(error) ? new Refusal('limit', `Too much work: ${error.message}.`) : error;
  }
}

/** Breaks long work into slices, so that one large stack does not hold up other requests. */
export class TimeSlicer {
  private sliceEnd = performance.now() + SLICE_MS;
  private resting: Promise<void> | undefined;
  private lastOwnTurn = Promise.resolve();
  /** What the work may spend on evaluation, as a whole. */
  readonly budget: Budget;

  /** `between` runs in each pause; an owner uses it to keep unwritten changes from piling up. */
  constructor(
    projectId = '',
    private readonly between?: () => Promise<void>,
  ) {
    this.budget = new RefusingBudget(projectId, this);
    notePresence(projectId);
  }

  /** Visits the items in order, under the budget. A visit may be suspended and made again; only its last problems count. */
  async each<T>(items: Iterable<T>, visit: (item: T, report: Report) => void, report: Report): Promise<void> {
    const iterator = items[Symbol.iterator]();
    let next = iterator.next();
    while (!next.done) {
      while (this.isDue) await this.rest();
      await this.budget.run(() => {
        while (!next.done) {
          const problems: Problem[] = [];
          visit(next.value, (problem) => void problems.push(problem));
          if (currentStep()?.pending) return;
          for (const problem of problems) report(problem);
          next = iterator.next();
          if (this.isDue) return;
        }
      });
    }
  }

  /** Visits each item once, with rests between. For work that evaluates nothing. */
  async forEach<T>(items: Iterable<T>, visit: (item: T) => void): Promise<void> {
    let count = 0;
    for (const item of items) {
      if (++count % ITEMS_BETWEEN_LOOKS === 0 && this.isDue) await this.rest();
      visit(item);
    }
  }

  /** As `forEach`, and gives what each visit made. */
  async map<T, Made>(items: Iterable<T>, make: (item: T) => Made): Promise<Made[]> {
    const made: Made[] = [];
    await this.forEach(items, (item) => made.push(make(item)));
    return made;
  }

  /** A merge sort with rests. It is stable. */
  async sorted<T>(items: readonly T[], compare: (a: T, b: T) => number): Promise<T[]> {
    if (this.isDue) await this.rest();
    if (items.length <= ITEMS_SORTED_AT_ONCE) return items.toSorted(compare);
    const middle = items.length >> 1;
    const left = await this.sorted(items.slice(0, middle), compare);
    const right = await this.sorted(items.slice(middle), compare);
    let [inLeft, inRight] = [0, 0];
    const isLeftNext = (): boolean =>
      inRight === right.length || (inLeft < left.length && compare(left[inLeft] as T, right[inRight] as T) <= 0);
    return this.map(items, () => (isLeftNext() ? left[inLeft++] : right[inRight++]) as T);
  }

  /** Await it before keeping what has been read. Large stacks that are read at the same time could fill the heap. */
  async makeRoomFor(bytes: number): Promise<void> {
    if (this.isDue) await this.rest();
    await this.budget.run(() => this.budget.grow(bytes));
  }

  /**
   * Await it right before work that walks the whole value. Resources that became ready together would do such work in
   * one turn, so each large value gets a turn of its own.
   */
  turnFor(value: Value): Promise<void> | undefined {
    if (footprint(value) < LARGE_VALUE_BYTES) return undefined;
    const turn = (): Promise<void> => turnOf(this.budget.projectId);
    this.lastOwnTurn = this.lastOwnTurn.then(turn).then(this.between).then(turn);
    return this.lastOwnTurn;
  }

  get isDue(): boolean {
    return this.resting !== undefined || performance.now() > this.sliceEnd;
  }

  rest(): Promise<void> {
    this.resting ??= (async () => {
      await this.between?.();
      await turnOf(this.budget.projectId);
      this.sliceEnd = performance.now() + SLICE_MS;
      this.resting = undefined;
    })();
    return this.resting;
  }
}

/** A budget whose work takes its project's turns. */
export const budgetFor = (projectId = ''): Budget => new TimeSlicer(projectId).budget;
