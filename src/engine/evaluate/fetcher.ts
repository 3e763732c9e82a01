// Evaluation is synchronous, and some attributes need a call. So an evaluation notes what it lacks, and runs again
// once that has been fetched.
import {
  Budget,
  currentStep,
  outsideStep,
  type Problem,
  type Report,
  UNKNOWN,
  type Unknown,
} from '../../template/index.js';

type Fetched = { readonly value: unknown } | { readonly error: unknown };

interface Round {
  readonly fetched: Map<string, Fetched | undefined>;
  readonly shared: Map<string, Promise<unknown>>;
  readonly remembered: Map<object, Map<string, unknown>>;
  readonly wanted: Promise<void>[];
}

export class Fetcher {
  private round: Round | undefined;
  /** Rises whenever evaluation uses something that may be different next time. */
  private volatileReads = 0;

  constructor(private readonly budget = new Budget()) {}

  private get active(): Round {
    this.round ??= { fetched: new Map(), shared: new Map(), remembered: new Map(), wanted: [] };
    return this.round;
  }

  /** Runs `compute` until it lacks nothing. Only its last run's problems and errors count. */
  async settle<T>(compute: (report: Report) => T, report?: Report): Promise<T> {
    let round = undefined as Round | undefined;
    let problems: Problem[] = [];
    const attempt = (): T => {
      problems = [];
      this.round = round;
      try {
        return compute((problem) => void problems.push(problem));
      } finally {
        round = this.round;
        this.round = undefined;
      }
    };
    for (;;) {
      let outcome: Fetched;
      try {
        outcome = { value: await this.budget.run(attempt) };
      } catch (error) {
        outcome = { error };
      }
      if (round?.wanted.length) {
        round.remembered.clear();
        await Promise.all(round.wanted.splice(0));
        continue;
      }
      if ('error' in outcome) throw outcome.error;
      if (report) problems.forEach(report);
      return outcome.value as T;
    }
  }

  /** Inside `settle`: what `fetch` gives, or UNKNOWN until the next run. `share` joins equal calls of one evaluation. */
  need<T>(
    key: string,
    fetch: (share: <S>(key: string, call: () => Promise<S>) => Promise<S>) => Promise<T>,
  ): T | Unknown {
    const { fetched, shared, wanted } = this.active;
    this.volatileReads++;
    const outcome = fetched.get(key);
    if (outcome && 'error' in outcome) throw outcome.error;
    if (outcome) return outcome.value as T;
    if (!fetched.has(key)) {
      fetched.set(key, undefined);
      const share = <S>(name: string, call: () => Promise<S>): Promise<S> => {
        if (!shared.has(name)) shared.set(name, call());
        return shared.get(name) as Promise<S>;
      };
      wanted.push(
        outsideStep(() => fetch(share)).then(
          (value) => void fetched.set(key, { value }),
          (error) => void fetched.set(key, { error }),
        ),
      );
    }
    return UNKNOWN;
  }

  /** Inside `settle`: computes once. The result stays in `lasting`, or just for this run if it used fetched values. */
  remember<T>(lasting: Map<string, T>, key: string, compute: () => T): T {
    if (lasting.has(key)) return lasting.get(key) as T;
    const passing = this.round?.remembered.get(lasting);
    if (passing?.has(key)) {
      this.volatileReads++;
      return passing.get(key) as T;
    }
    const before = this.volatileReads;
    const value = compute();
    // Code that takes any failure for null may have caught the suspension.
    if (currentStep()?.pending) return value;
    if (this.volatileReads === before) lasting.set(key, value);
    else this.active.remembered.set(lasting, (this.active.remembered.get(lasting) ?? new Map()).set(key, value));
    return value;
  }
}
