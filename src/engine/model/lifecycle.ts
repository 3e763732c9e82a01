// The life of one instance: its states, and the events that lead from one to the next. docs/architecture.md draws it.

/** A handler that has started and not finished. When it runs again, it is told that it resumes. */
export interface Attempt {
  readonly action: string;
  readonly startedAt: number;
}

interface Touched {
  readonly unfinished?: Attempt;
  /** A create, an update or a check failed. The next update reads the resource again to see whether it can stay. */
  readonly damaged?: boolean;
}

interface Unconfirmed {
  /** The create stopped in a wait or was refused, with no id yet and every call answered. So none of its calls can still arrive. */
  readonly answered?: boolean;
}

interface Markable {
  /** A user asked for it to be replaced. */
  readonly unhealthy?: boolean;
}

export type Lifecycle =
  /** No handler has run, so the cloud has nothing of it. */
  | { readonly phase: 'planned' }
  /** Its create has started. The cloud may have it, also if no id is recorded. */
  | ({ readonly phase: 'creating' } & Touched & Unconfirmed & Markable)
  | ({
      readonly phase: 'live';
      /** The properties that an unfinished update may have touched. */
      readonly unsettled?: readonly string[];
      /** It has given up what it claims, such as an address, to its replacement. */
      readonly released?: boolean;
    } & Touched &
      Markable)
  /** Its service says that it no longer exists. Only what its type made beside it is left to delete. */
  | ({ readonly phase: 'gone' } & Touched)
  | ({
      readonly phase: 'deleting';
      /** The snapshot that its deletion policy asks for is still to be taken. */
      readonly snapshotDue?: boolean;
      /** It was live before, so its delete may yet be called off. It then has these two as it had them. */
      readonly wasLive?: boolean;
      readonly unsettled?: readonly string[];
      readonly unhealthy?: boolean;
    } & Touched &
      Unconfirmed);

export type Phase = Lifecycle['phase'];

export type LifecycleEvent =
  | { readonly kind: 'create-begun' }
  | { readonly kind: 'update-begun'; readonly changed: readonly string[] }
  | { readonly kind: 'delete-begun'; readonly wantsSnapshot: boolean }
  | { readonly kind: 'delete-called-off'; readonly mustReclaim: boolean }
  | { readonly kind: 'handler-started'; readonly action: string; readonly time: number }
  | { readonly kind: 'handler-finished' }
  | { readonly kind: 'handler-failed' }
  | { readonly kind: 'calls-answered'; readonly isCertain: boolean }
  /** The cloud has all that the create or update asked for. */
  | { readonly kind: 'applied' }
  | { readonly kind: 'adopted'; readonly isDamaged: boolean }
  | { readonly kind: 'checked'; readonly isWell: boolean }
  | { readonly kind: 'marked'; readonly isUnhealthy: boolean }
  | { readonly kind: 'released' }
  | { readonly kind: 'reclaimed' }
  | { readonly kind: 'found-gone' }
  | { readonly kind: 'snapshot-taken' };

const STARTED: readonly Phase[] = ['creating', 'live', 'gone', 'deleting'];

/** The phases in which each event may come. Any other pair is a bug in the engine. */
const ALLOWED_IN: Record<LifecycleEvent['kind'], readonly Phase[]> = {
  'create-begun': ['planned', 'creating'],
  'update-begun': ['live'],
  'delete-begun': STARTED,
  'delete-called-off': ['deleting'],
  'handler-started': STARTED,
  'handler-finished': STARTED,
  'handler-failed': STARTED,
  'calls-answered': ['creating', 'deleting'],
  applied: ['creating', 'live'],
  adopted: ['planned', 'live'],
  checked: ['live'],
  marked: ['creating', 'live'],
  released: ['live'],
  reclaimed: ['live'],
  'found-gone': ['live'],
  'snapshot-taken': ['deleting'],
};

export const PLANNED: Lifecycle = { phase: 'planned' };

function startedWith(state: Exclude<Lifecycle, { phase: 'planned' }>, attempt: Attempt): Lifecycle {
  // An interrupted handler keeps its first start, so a restart does not lengthen its waits. A failed one starts afresh.
  const isResumed = state.unfinished?.action === attempt.action && !state.damaged;
  return isResumed ? state : Object.assign({}, state, { unfinished: attempt });
}

function deleting(state: Exclude<Lifecycle, { phase: 'planned' }>, wantsSnapshot: boolean): Lifecycle {
  if (state.phase === 'deleting' || state.phase === 'gone') return state;
  const { unfinished, damaged } = state;
  if (state.phase === 'creating') return { phase: 'deleting', unfinished, damaged, answered: state.answered };
  const { unsettled, unhealthy } = state;
  const snapshotDue = wantsSnapshot || undefined;
  return { phase: 'deleting', unfinished, damaged, snapshotDue, wasLive: true, unsettled, unhealthy };
}

function liveAgain(
  { damaged, unsettled, unhealthy }: Extract<Lifecycle, { phase: 'deleting' }>,
  mustReclaim: boolean,
): Lifecycle {
  return { phase: 'live', damaged, unsettled, unhealthy, released: mustReclaim || undefined };
}

/** It is pure. Only `transition` records the result. */
export function nextState(state: Lifecycle, event: LifecycleEvent): Lifecycle {
  if (!ALLOWED_IN[event.kind].includes(state.phase))
    throw new Error(`Internal error: the event "${event.kind}" cannot come while a resource is ${state.phase}.`);
  if (event.kind === 'adopted') return { phase: 'live', damaged: event.isDamaged || undefined };
  if (state.phase === 'planned') return { phase: 'creating' };

  const having = (change: object): Lifecycle => Object.assign({}, state, change);
  switch (event.kind) {
    case 'create-begun':
      return state;
    case 'update-begun':
      return event.changed.length > 0 ? having({ unsettled: event.changed }) : state;
    case 'delete-begun':
      return deleting(state, event.wantsSnapshot);
    case 'delete-called-off':
      return state.phase === 'deleting' ? liveAgain(state, event.mustReclaim) : state;
    case 'handler-started':
      return startedWith(state, { action: event.action, startedAt: event.time });
    case 'handler-finished':
      return having({ unfinished: undefined });
    case 'handler-failed':
      return having({ damaged: true });
    case 'calls-answered':
      return having({ answered: event.isCertain || undefined });
    case 'applied':
      return { phase: 'live', unfinished: state.unfinished, unhealthy: isUnhealthy(state) || undefined };
    case 'checked':
      return having({ unfinished: undefined, ...(event.isWell ? WELL : { damaged: true }) });
    case 'marked':
      if (event.isUnhealthy) return having({ unhealthy: true });
      // A create that failed stays failed, whatever a user says of it.
      return having(state.phase === 'live' ? WELL : { unhealthy: undefined });
    case 'released':
      return having({ released: true });
    case 'reclaimed':
      return having({ released: undefined });
    case 'found-gone':
      return { phase: 'gone' };
    case 'snapshot-taken':
      return having({ snapshotDue: undefined });
  }
}

const WELL = { damaged: undefined, unhealthy: undefined };

export const attemptOf = (state: Lifecycle): Attempt | undefined =>
  state.phase === 'planned' ? undefined : state.unfinished;

export const isDamaged = (state: Lifecycle): boolean => state.phase !== 'planned' && state.damaged === true;

export const isUnhealthy = (state: Lifecycle): boolean => 'unhealthy' in state && state.unhealthy === true;

export const isReleased = (state: Lifecycle): boolean => state.phase === 'live' && state.released === true;
