// State that the browser's Back and Forward bring back. It stays in memory, since a form may hold a password.
import { type Dispatch, type StateUpdater, useLayoutEffect, useState } from 'preact/hooks';
import { token } from './session.js';

/** By a name, and then by the entry of the browser's history. */
const remembered = new Map<string, Map<number, unknown>>();
token.watch(() => remembered.clear());

function currentEntry(): number {
  if (!history.state) history.replaceState(Math.random(), '');
  return history.state;
}

export const forget = (name: string): void => void remembered.delete(name);

export function useRemembered<T>(name: string, initial: T): [T, Dispatch<StateUpdater<T>>] {
  const [value, setValue] = useState<T>(() => (remembered.get(name)?.get(currentEntry()) as T | undefined) ?? initial);
  useLayoutEffect(() => {
    remembered.set(name, (remembered.get(name) ?? new Map()).set(currentEntry(), value));
  }, [value, location.hash]);
  return [value, setValue];
}
