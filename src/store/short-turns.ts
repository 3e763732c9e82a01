// A reply from the database sets off work, such as a plan. When many arrive together, their work would make one long turn
// of the event loop, and everything else needs several turns to be answered.
import { setImmediate as nextTurn } from 'node:timers/promises';

const TURN_MS = 3;
/** New connections hold replies back for no longer than this, so that a flood of them cannot stop all work. */
const LONGEST_HOLD_MS = 30;

let turnStart: number | undefined;
let hasArrival = false;
let lastPassedAt = 0;

/** Node.js accepts one connection in each turn, so while more may be waiting, turns are kept free for them. */
export function noteNewConnection(): void {
  hasArrival = true;
  setImmediate(() => {
    hasArrival = false;
  });
}

function hasRoom(now: number): boolean {
  if (turnStart === undefined) {
    turnStart = now;
    setImmediate(() => {
      turnStart = undefined;
    });
  }
  return now - turnStart < TURN_MS && (!hasArrival || now - lastPassedAt > LONGEST_HOLD_MS);
}

/** Resolves in this turn of the event loop if that has room for more work, and otherwise in a later one. */
export async function inShortTurn(): Promise<void> {
  while (!hasRoom(performance.now())) await nextTurn();
  lastPassedAt = performance.now();
}
