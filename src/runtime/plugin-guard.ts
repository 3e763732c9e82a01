// Keeps a plugin that throws or hangs from taking more than its own resource with it.
import { messageOf, NO_CLOUD } from '../engine/index.js';
import { type CheckContext, CloudUnavailable, type Context, type Plugin } from '../plugin/index.js';

export interface Patience {
  /** For a handler that only reads. */
  readonly readMs: number;
  /** For one that changes something, once its operation has been cancelled or has run out of time. */
  readonly graceMs: number;
}

export const PATIENCE: Patience = { readMs: 60_000, graceMs: 10_000 };

type Handler = (...given: unknown[]) => unknown;

const CHANGING = ['create', 'update', 'delete', 'release', 'reclaim', 'suspend', 'resume', 'verify', 'snapshot'];
const READING = [
  'check',
  'usable',
  'find',
  'read',
  'observe',
  'lookUp',
  'usage',
  'fetch',
  'judge',
  'adopt',
  'abandon',
  'list',
  'rest',
];

/** Rejects with `reason()` when `milliseconds` have passed since `signal` fired, or with no signal since now. */
async function within(
  work: unknown,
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

function guardHandler(name: string, handler: Handler, origin: string, { readMs, graceMs }: Patience): Handler {
  if (CHANGING.includes(name)) {
    return async (...given) => {
      const { signal } = given[0] as Context<unknown>;
      return within(handler(...given), graceMs, () => signal.reason, signal);
    };
  }
  if (!READING.includes(name)) return handler;
  const timed: Handler = async (...given) =>
    within(handler(...given), readMs, () => new Error(`The plugin ${origin} gave no answer in ${readMs / 1000} s.`));
  if (name !== 'check') return timed;
  return async (context) => {
    try {
      await timed(context);
    } catch (error) {
      if (error instanceof CloudUnavailable || error === NO_CLOUD) throw error;
      (context as CheckContext<unknown>).report.error([], `The plugin ${origin} failed: ${messageOf(error)}`);
    }
  };
}

export function guarded(plugin: Plugin, origin: string, patience: Patience): Plugin {
  const guard = <T extends object>(part: T): T =>
    Object.fromEntries(
      Object.entries(part).map(([name, member]) => {
        if (typeof member === 'function') return [name, guardHandler(name, member.bind(part), origin, patience)];
        if (name === 'handover' && member) return [name, guard(member)];
        if (name !== 'attributes' || !member) return [name, member];
        return [name, Object.fromEntries(Object.entries<object>(member).map(([key, each]) => [key, guard(each)]))];
      }),
    ) as T;
  const { types, extensions, finders, quotas, policies, importers, counterparts } = plugin;
  return {
    origin,
    types: types?.map(guard),
    extensions: extensions?.map(guard),
    finders: finders?.map(guard),
    quotas: quotas?.map(guard),
    policies: policies?.map(guard),
    importers: importers?.map(guard),
    counterparts: counterparts?.map(guard),
  };
}
