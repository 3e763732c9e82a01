// A reply from the database sets off work, such as a plan. When many arrive together, their work would make one long turn
// of the event loop, and everything else needs several turns to be answered.

const TURN_MS = 3;
/** New connections hold replies back for no longer than this, so that a flood of them cannot stop all work. */
const LONGEST_HOLD_MS = 30;
const PASSES_IN_A_TURN = 16;

/** Oldest first. */
const waiting: (() => void)[] = [];
let isPassing = false;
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

function takeRoom(): boolean {
  const now = performance.now();
  if (turnStart === undefined) {
    turnStart = now;
    setImmediate(() => {
      turnStart = undefined;
    });
  }
  const hasRoom = now - turnStart < TURN_MS && (!hasArrival || now - lastPassedAt > LONGEST_HOLD_MS);
  if (hasRoom) lastPassedAt = now;
  return hasRoom;
}

/** Each pass is a task of its own, so that the work which it sets off has run before the next looks at the time. */
function passInNextTurn(): void {
  isPassing = waiting.length > 0;
  if (!isPassing) return;
  for (let left = Math.min(waiting.length, PASSES_IN_A_TURN); left > 0; left--)
    setImmediate(() => takeRoom() && waiting.shift()?.());
  setImmediate(passInNextTurn);
}

/** Resolves in this turn of the event loop if that has room for more work, and otherwise in a later one. */
export function inShortTurn(): Promise<void> {
  if (waiting.length === 0 && takeRoom()) return Promise.resolve();
  return new Promise((resolve) => {
    waiting.push(resolve);
    if (!isPassing) passInNextTurn();
  });
}
