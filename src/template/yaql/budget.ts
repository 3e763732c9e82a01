// What the expression in hand may still spend. Evaluation is synchronous and never nested, so there is one budget.
import { Fault } from '../diagnostics/fault.js';
import { limits } from '../limits.js';

import { endTrial, trialTime } from '../work/offload.js';

/** The clock is read once in this many steps. */
const CLOCK_STEPS = 256;

let nextClockStep = 0;
let steps = 0;
let characters = 0;

export function resetBudget(): void {
  nextClockStep = CLOCK_STEPS;
  steps = 0;
  characters = 0;
}

export function spendSteps(count = 1): void {
  steps += count;
  if (steps > limits.yaqlSteps) throw new Fault(`the expression passes the limit of ${limits.yaqlSteps} steps`);
  if (steps < nextClockStep) return;
  nextClockStep = steps + CLOCK_STEPS;
  if (trialTime() < 0) endTrial();
}

export function spendCharacters(count: number): void {
  characters += count;
  if (count > CLOCK_STEPS && trialTime() < count / 100_000) endTrial();
  if (characters > limits.yaqlCharacters) {
    throw new Fault(`the expression passes the limit of ${limits.yaqlCharacters} characters of text`);
  }
}

/** For work whose steps cannot be counted: a microsecond is one. */
export function spendTime<T>(work: () => T): T {
  const start = performance.now();
  const result = work();
  spendSteps((performance.now() - start) * 1000);
  return result;
}
