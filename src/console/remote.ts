// Hooks that read from the service and act on it.
import { useEffect, useState } from 'preact/hooks';
import type { Failure } from './service.js';

export interface Remote<T> {
  readonly data?: T;
  readonly error?: Failure;
}

export interface Pace {
  /** Milliseconds between reads. Without it, a read is repeated only until it is answered. */
  readonly every?: number;
  /** A change reads again, and meanwhile keeps what is shown. */
  readonly revision?: string | number;
}

const RETRY_MS = 1500;
/** The pause after a slow read, as a multiple of its time, so that watching a large stack does not hold it up. */
const REST = 2;
const MAX_REST_MS = 10_000;

/** `key` names what `load` reads. */
export function useRemote<T>(key: unknown, load: () => Promise<T>, { every, revision }: Pace = {}): Remote<T> {
  const [state, setState] = useState<Remote<T> & { key?: unknown }>({});
  useEffect(() => {
    let isWanted = true;
    let timer: number | undefined;
    const later = (pause: number): void => {
      timer = window.setTimeout(() => (document.hidden ? later(RETRY_MS) : read()), pause);
    };
    async function read(): Promise<void> {
      const began = performance.now();
      const outcome: Remote<T> = await load().then(
        (data) => ({ data }),
        (error) => ({ error }),
      );
      if (!isWanted) return;
      setState((old) => ({ key, data: old.key === key ? old.data : undefined, ...outcome }));
      const pause = every ?? ([0, 429, 503].includes(outcome.error?.status ?? 200) ? RETRY_MS : undefined);
      if (pause) later(Math.max(pause, Math.min(MAX_REST_MS, REST * (performance.now() - began))));
    }
    void read();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [key, every, revision]);
  return state.key === key ? state : {};
}

export interface Action {
  readonly isBusy: boolean;
  readonly error?: Failure;
  run(work: () => Promise<unknown>): void;
}

/** A change is never repeated by itself, since one that got no answer may have been made. */
export function useAction(): Action {
  const [state, setState] = useState<Omit<Action, 'run'>>({ isBusy: false });
  function run(work: () => Promise<unknown>): void {
    setState({ isBusy: true });
    work().then(
      () => setState({ isBusy: false }),
      (error) => setState({ isBusy: false, error }),
    );
  }
  return { ...state, run };
}
