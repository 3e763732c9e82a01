import { follow, type PlanReport, type Started } from '../runtime/index.js';
import type { Backend } from './backend.js';
import type { CommonFlags } from './options.js';
import { CommandFailure, EXIT, notice, printJson } from './output.js';
import { startProgress } from './progress.js';
import { printOutcome, stackJson } from './stack-text.js';

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

const isSuccess = (status: string): boolean => status.endsWith('COMPLETE') && !status.startsWith('ROLLBACK');

interface Watching {
  /** The command fails unless the operation ends with such a status. */
  readonly isWanted?: (status: string) => boolean;
  /** Those of the operation's plan. */
  readonly changes?: PlanReport['changes'];
}

/** Shows an operation's progress, and then its outcome. */
export async function watch(
  { stacks, runtime }: Backend,
  name: string,
  started: Started,
  flags: CommonFlags,
  { isWanted = isSuccess, changes = [] }: Watching = {},
): Promise<void> {
  const leaving = new AbortController();
  let isInterrupted = false;
  function interrupt(): void {
    if (isInterrupted) process.exit(EXIT.failed);
    isInterrupted = true;
    notice(
      runtime
        ? 'Stopping once the calls in flight have finished. Press Ctrl-C again to stop at once.'
        : 'The service carries on.',
    );
    void Promise.resolve(runtime?.stopWork()).then(() => leaving.abort());
  }

  for (const signal of SIGNALS) process.on(signal, interrupt);
  const progress = await startProgress(name, {
    planned: changes.filter(({ action }) => action !== 'keep').map(({ path }) => path),
    waitsOf: runtime && (() => runtime.waitsIn(started.id)),
  });
  const failures: string[] = [];
  let hasStoodIn = false;
  const ended = await follow(stacks, started, {
    signal: leaving.signal,
    patient: !runtime,
    ended: runtime?.idle(started.id),
    onEvents(events) {
      failures.push(
        ...events.flatMap(({ path, status, reason }) => (path === '' && status.endsWith('FAILED') ? reason : [])),
      );
      hasStoodIn ||= events.some(({ kind }) => kind === 'stand-in');
      progress.show(events);
    },
  }).finally(() => {
    progress.end();
    for (const signal of SIGNALS) process.off(signal, interrupt);
  });

  if (hasStoodIn)
    notice('The sandbox answered for its servers, so no software ran. To answer yourself, give --guests manual.');
  // What failed may well be the cloud, which outputs would ask again.
  const { id, operation } = started;
  const stack = ended.status.endsWith('COMPLETE') ? await stacks.show(id, { operation }) : ended;
  if (isWanted(stack.status)) return flags.json ? (flags.onJson ?? printJson)(stackJson(stack)) : printOutcome(stack);
  const why = stack.status.endsWith('IN_PROGRESS')
    ? 'Run the same command again to finish it.'
    : stack.status === 'ROLLBACK_COMPLETE'
      ? (failures[0] ?? stack.reason)
      : stack.reason;
  const cause = stack.status === 'ROLLBACK_FAILED' && failures.length > 1 ? ` Before that: ${failures[0]}` : '';
  throw new CommandFailure(`${stack.name} is ${stack.status}. ${why}${cause}`, stackJson(stack));
}
