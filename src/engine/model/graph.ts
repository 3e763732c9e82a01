// Runs work in dependency order, from a ready queue. It is linear in items plus edges, and never recurses.
import type { Sliced } from '../../template/index.js';
import { Stopped } from './errors.js';
import type { TimeSlicer } from './time-slicer.js';

interface Node<T> {
  /** Absent in a junction, which joins all that provide a key to all that come after it. */
  readonly item: T | undefined;
  readonly next: Node<T>[];
  waiting: number;
  /** How many of those that it waits for are junctions. */
  waitingForKeys: number;
  started: boolean;
}

export interface WalkControl<T> {
  readonly slicer: TimeSlicer;
  /** Once this gives an error, nothing more starts. */
  halted?(): Error | undefined;
  /** Where implicit dependencies form a circle, these items give up theirs first. */
  givesWay?(item: T): boolean;
}

const node = <T>(item?: T): Node<T> => ({ item, next: [], waiting: 0, waitingForKeys: 0, started: false });

export class Graph<T> {
  private readonly nodes = new Map<T, Node<T>>();
  private readonly junctions = new Map<string, Node<T>>();

  add(item: T): void {
    this.nodes.set(item, node(item));
  }

  private link(first: Node<T> | undefined, then: Node<T> | undefined): void {
    if (!first || !then) return;
    first.next.push(then);
    then.waiting++;
    if (first.item === undefined) then.waitingForKeys++;
  }

  private junction(key: string): Node<T> {
    const junction = this.junctions.get(key) ?? node<T>();
    this.junctions.set(key, junction);
    return junction;
  }

  /** Does nothing unless both are in the graph. */
  order(first: T | undefined, then: T | undefined): void {
    this.link(this.nodes.get(first as T), this.nodes.get(then as T));
  }

  /** The item comes after all that precede one of `follows`. */
  orderByKeys(item: T, precedes: readonly string[], follows: readonly string[]): void {
    for (const key of precedes) this.link(this.nodes.get(item), this.junction(key));
    for (const key of follows) this.link(this.junction(key), this.nodes.get(item));
  }

  /** What may go ahead when all that is left waits in a circle. */
  private breakCircle(control: WalkControl<T>): Node<T>[] {
    const left = [...this.nodes.values()].filter(({ started }) => !started);
    const implicit = left.filter(({ waiting, waitingForKeys }) => waiting === waitingForKeys);
    const givingWay = implicit.filter(({ item }) => control.givesWay?.(item as T));
    return [givingWay, implicit].find((group) => group.length > 0) ?? left;
  }

  /** After a failure it starts nothing more, waits for what is running, and throws the first cause. */
  async walk(visit: (item: T) => Promise<void>, control: WalkControl<T>): Promise<void> {
    const ready: Node<T>[] = [];
    let running = 0;
    let unstarted = this.nodes.size;
    let failure: { error: unknown } | undefined;
    let wake: (() => void) | undefined;

    function admit(next: Node<T>): void {
      if (next.started) return;
      next.started = true;
      if (next.item === undefined) pass(next);
      else ready.push(next);
    }
    function pass(done: Node<T>): void {
      for (const next of done.next) {
        if (done.item === undefined) next.waitingForKeys--;
        if (--next.waiting === 0) admit(next);
      }
    }
    function fail(error: unknown): void {
      if (!failure || (failure.error instanceof Stopped && !(error instanceof Stopped))) failure = { error };
    }
    async function start(next: Node<T>): Promise<void> {
      running++;
      try {
        await visit(next.item as T);
        pass(next);
      } catch (error) {
        fail(error);
      }
      running--;
      wake?.();
    }

    for (const first of [...this.junctions.values(), ...this.nodes.values()]) if (first.waiting === 0) admit(first);
    for (let taken = 0; running > 0 || (unstarted > 0 && !failure); ) {
      const next = failure ? undefined : ready[taken];
      if (next) {
        // Awaiting even when nothing is due lets the items already started move on, which bounds those in flight.
        do await (control.slicer.isDue ? control.slicer.rest() : undefined);
        while (control.slicer.isDue);
        const halt = control.halted?.();
        if (halt) fail(halt);
        if (failure) continue;
        taken++;
        unstarted--;
        void start(next);
      } else if (running > 0) {
        await new Promise<void>((resolve) => {
          wake = resolve;
        });
      } else {
        this.breakCircle(control).forEach(admit);
      }
    }
    if (failure) throw failure.error;
  }
}

/** One circle among names that each need others, if there is any. */
export function* findCircle(
  needs: ReadonlyMap<string, { readonly needs: readonly string[] }>,
): Sliced<string[] | undefined> {
  const finished = new Set<string>();
  const depthOf = new Map<string, number>();
  for (const first of needs.keys()) {
    if (finished.has(first) || needs.get(first)?.needs.length === 0) continue;
    const trail = [{ name: first, next: 0 }];
    for (let step = trail.at(-1); step; step = trail.at(-1)) {
      depthOf.set(step.name, trail.length - 1);
      const name = needs.get(step.name)?.needs[step.next++];
      if (name === undefined) {
        trail.pop();
        if (finished.add(step.name).size % 1000 === 0) yield;
      } else if (!finished.has(name)) {
        if (depthOf.has(name)) return trail.slice(depthOf.get(name)).map((link) => link.name);
        trail.push({ name, next: 0 });
      }
    }
  }
  return undefined;
}
