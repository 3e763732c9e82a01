// Keeps a plugin that throws, hangs or loops from taking more than its own resource with it.

import { createContext, Script } from 'node:vm';
import { messageOf, NO_CLOUD } from '../engine/index.js';
import { type CheckContext, CloudUnavailable, type Context, type Plugin, rulesOfMember } from '../plugin/index.js';
import { Prop } from '../template/index.js';

export interface TimeLimits {
  /** For a handler that only reads. */
  readonly readMs: number;
  /** For one that changes something, once its operation has been cancelled or has run out of time. */
  readonly graceMs: number;
  /** For any handler, until it returns or first awaits. Meanwhile nothing else in the process runs. */
  readonly blockingMs: number;
}

export const TIME_LIMITS: TimeLimits = { readMs: 60_000, graceMs: 10_000, blockingMs: 5000 };

type Handler = (...given: unknown[]) => unknown;

const CALL = new Script('call()');
const callContext = createContext({});

/** Only a script's timeout can end code that never yields. */
function callWithin(milliseconds: number, origin: string, call: () => unknown): unknown {
  callContext.call = call;
  try {
    return CALL.runInContext(callContext, { timeout: milliseconds, displayErrors: false });
  } catch (error) {
    if ((error as NodeJS.ErrnoException)?.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new Error(`The plugin ${origin} ran for ${milliseconds / 1000} s without a pause.`);
  }
}

/** Rejects with `reason()` when `milliseconds` have passed since `signal` fired, or with no signal since now. */
async function settleWithin(
  work: Promise<unknown>,
  milliseconds: number,
  reason: () => unknown,
  signal?: AbortSignal,
): Promise<unknown> {
  let timer: NodeJS.Timeout | undefined;
  let start = (): void => {};
  const late = new Promise((_, reject) => {
    start = () => {
      timer = setTimeout(() => reject(reason()), milliseconds);
    };
  });
  if (signal && !signal.aborted) signal.addEventListener('abort', start);
  else start();
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', start);
  }
}

function limited(name: string, handler: Handler, origin: string, limits: TimeLimits): Handler {
  const silence = (): Error => new Error(`The plugin ${origin} gave no answer in ${limits.readMs / 1000} s.`);
  return (...given) => {
    const result = callWithin(limits.blockingMs, origin, () => handler(...given));
    if (!(result instanceof Promise)) return result;
    if (!rulesOfMember(name).changes) return settleWithin(result, limits.readMs, silence);
    const { signal } = given[0] as Context<unknown>;
    return settleWithin(result, limits.graceMs, () => signal.reason, signal);
  };
}

/** A check that fails is an error of the plan at its resource, beside the plan's other errors. */
function reporting(check: Handler, origin: string): Handler {
  return async (context) => {
    try {
      await check(context);
    } catch (error) {
      if (error instanceof CloudUnavailable || error === NO_CLOUD) throw error;
      (context as CheckContext<unknown>).report.error([], `The plugin ${origin} failed: ${messageOf(error)}`);
    }
  };
}

/** The plugin with a time limit on every function in it, at any depth. */
export function withTimeLimits(plugin: Plugin, origin: string, limits: TimeLimits): Plugin {
  function guard(part: unknown, name: string, owner?: object): unknown {
    if (typeof part === 'function') {
      const handler = limited(name, part.bind(owner), origin, limits);
      return name === 'check' ? reporting(handler, origin) : handler;
    }
    if (Array.isArray(part)) return part.map((item) => guard(item, name));
    // Schemas are instances of a class of Convect's own, and hold no code of the plugin's.
    if (typeof part !== 'object' || part === null || part instanceof Prop) return part;
    return Object.fromEntries(Object.entries(part).map(([key, member]) => [key, guard(member, key, part)]));
  }
  return { ...(guard(plugin, '') as Plugin), origin };
}
