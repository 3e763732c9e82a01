// Where an operation's time went.
import type { EventReport, ResourceReport } from './reports.js';

export interface StepReport {
  readonly path: string;
  readonly type: string;
  /** As it was at `end`. */
  readonly status: string;
  /** Seconds since the operation was asked for. */
  readonly start: number;
  readonly end: number;
}

export interface TimingReport {
  readonly seconds: number;
  /** One for each action on a resource, in the order in which they began. */
  readonly steps: readonly StepReport[];
  /** The steps that held each other up, from first to last. Those inside a nested stack follow its resource's. */
  readonly critical_path: readonly StepReport[];
}

interface Step extends StepReport {
  /** The positions of its first and last events. Times are too coarse to order by. */
  readonly began: number;
  readonly ended: number;
  /** When it could have begun, had no hook held it. */
  readonly ready: number;
}

/** A step that began this long after all that it refers to had ended was waiting for something else. */
const UNEXPLAINED_SECONDS = 0.25;

const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));
const shown = ({ path, type, status, start, end }: Step): StepReport => ({ path, type, status, start, end });
const lastToEnd = (steps: readonly Step[]): Step | undefined =>
  steps.reduce<Step | undefined>((last, step) => (last && last.ended > step.ended ? last : step), undefined);

function grouped<T>(items: Iterable<readonly [string, T]>): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const [key, item] of items) (groups.get(key) ?? groups.set(key, []).get(key))?.push(item);
  return groups;
}

function stepsOf(events: readonly EventReport[], secondsOf: (time: string) => number, now: number): Step[] {
  const steps: Step[] = [];
  const open = new Map<string, Step>();
  const paused = new Map<string, number>();
  for (const [position, { path, type, status, time }] of events.entries()) {
    if (path === '') continue;

    const key = `${status.split('_')[0]} ${path}`;
    const step = open.get(key);
    if (!status.endsWith('IN_PROGRESS')) {
      if (step) Object.assign(step, { status, end: secondsOf(time), ended: position });
      // The first event of a resource before its step begins is the note that it waits at a hook.
      else if (!paused.has(path) && !status.startsWith('SIGNAL')) paused.set(path, secondsOf(time));
      open.delete(key);
    } else if (!step) {
      const start = secondsOf(time);
      const ready = paused.get(path) ?? start;
      paused.delete(path);
      const begun = { path, type, status, start, ready, end: now, began: position, ended: events.length };
      steps.push(begun);
      open.set(key, begun);
    }
  }
  return steps;
}

function criticalPath(steps: readonly Step[], resources: readonly ResourceReport[]): Step[] {
  const byStack = grouped(steps.toSorted((a, b) => a.ended - b.ended).map((step) => [parentOf(step.path), step]));
  const byPath = grouped(steps.map((step) => [step.path, step]));
  const requires = grouped(resources.flatMap(({ path, required_by }) => required_by.map((user) => [user, path])));

  function within(stack: string, holder?: Step): Step[] {
    const before = (byStack.get(stack) ?? []).filter(
      ({ began }) => !holder || (began > holder.began && began < holder.ended),
    );
    const chain: Step[] = [];
    for (let step = before.pop(); step; ) {
      const { began, ready, path }: Step = step;
      chain.push(step);
      while ((before.at(-1)?.ended ?? -1) > began) before.pop();
      const required = (requires.get(path) ?? []).flatMap((each) => byPath.get(each) ?? []);
      const known = lastToEnd(required.filter(({ ended }) => ended < began && ended > (holder?.began ?? -1)));
      // Implicit dependencies, batches and deletes are not on record. For them, it is what ended just before.
      const isExplained: boolean = ready - (known?.end ?? holder?.start ?? 0) < UNEXPLAINED_SECONDS;
      step = isExplained ? known : (before.at(-1) ?? known);
    }
    return chain.reverse().flatMap((step) => [step, ...within(step.path, step)]);
  }
  return within('');
}

/** `events` are those of one operation, from the one that says that it started. */
export function timingOf(events: readonly EventReport[], resources: readonly ResourceReport[]): TimingReport {
  const askedAt = Date.parse(events[0]?.time ?? '');
  const secondsOf = (time: string): number => (Date.parse(time) - askedAt) / 1000;
  const last = events.findIndex(({ path, status }) => path === '' && !status.endsWith('IN_PROGRESS'));
  const seconds = secondsOf(events[last]?.time ?? new Date().toISOString()) || 0;
  const steps = stepsOf(last < 0 ? events : events.slice(0, last), secondsOf, seconds);
  return { seconds, steps: steps.map(shown), critical_path: criticalPath(steps, resources).map(shown) };
}
