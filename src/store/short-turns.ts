// A reply from the database sets off work, such as a plan. When many arrive together, their work would make one long turn
// of the event loop, and everything else needs several turns to be answered.
import { setImmediate as nextTurn } from 'node:timers/promises';

const TURN_MS = 5;

let turnStart: number | undefined;

/** Resolves in this turn of the event loop if that is still young, and otherwise in a later one. */
export async function inShortTurn(): Promise<void> {
  for (;;) {
    if (turnStart === undefined) {
      turnStart = performance.now();
      setImmediate(() => {
        turnStart = undefined;
      });
    }
    if (performance.now() - turnStart < TURN_MS) return;
    await nextTurn();
  }
}
