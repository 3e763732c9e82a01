// Gives long work its slices of the event loop: one in each turn, and to projects in rotation, however many stacks each has.
import { isOffloading } from '../../template/index.js';

const LONG_TURN_MS = 30;
const CATCH_UP_SHARE = 0.2;
/** A project rests this many times as long as its slice overran. */
const REST_PER_EXCESS = 3;
const LONGEST_REST_MS = 1000;
/** A project counts as present for this long after it was last seen. */
const PRESENT_MS = 5000;

/** By project, in the order of their turns: the work that waits for a slice. */
const waiting = new Map<string, (() => void)[]>();
const resting = new Set<string>();
let isGiving = false;

/** The project that was seen last, and when one other than that was. */
const seen = { projectId: '', at: Number.NEGATIVE_INFINITY, anotherAt: Number.NEGATIVE_INFINITY };

/** Call it when a project makes a request, or begins some work. */
export function notePresence(projectId: string): void {
  if (projectId === '') return;
  if (projectId !== seen.projectId) seen.anotherAt = seen.at;
  seen.projectId = projectId;
  seen.at = performance.now();
}

function hasCompany(projectId: string): boolean {
  return performance.now() - (projectId === seen.projectId ? seen.anotherAt : seen.at) < PRESENT_MS;
}

function giveSlice(): void {
  for (const [projectId, queue] of waiting) {
    if (resting.has(projectId)) continue;
    waiting.delete(projectId);
    queue.shift()?.();
    if (queue.length > 0) waiting.set(projectId, queue);
    setImmediate(endTurn, projectId, performance.now());
    return;
  }
  isGiving = false;
}

function startGiving(): void {
  if (!isGiving) setImmediate(giveSlice);
  isGiving = true;
}

/** Requests pile up during a long turn. Each needs several turns, and Node.js accepts one connection in each. */
function endTurn(projectId: string, startedAt: number): void {
  const length = performance.now() - startedAt;
  const isLong = length > LONG_TURN_MS && isOffloading();
  if (isLong && hasCompany(projectId)) rest(projectId, (length - LONG_TURN_MS) * REST_PER_EXCESS);
  if (isLong) setTimeout(giveSlice, length * CATCH_UP_SHARE);
  else giveSlice();
}

/** Work that cannot be cut finer must then be rare, and leave the machine's processors to the other projects. */
function rest(projectId: string, milliseconds: number): void {
  resting.add(projectId);
  function end(): void {
    resting.delete(projectId);
    startGiving();
  }
  setTimeout(end, Math.min(milliseconds, LONGEST_REST_MS));
}

/** Resolves when the project is given a slice. */
export function turnOf(projectId: string): Promise<void> {
  const queue = waiting.get(projectId) ?? [];
  waiting.set(projectId, queue);
  startGiving();
  return new Promise((resolve) => queue.push(resolve));
}
