// An operation's progress: a live list on a terminal, plain lines in a log.
import type { EventReport } from '../runtime/index.js';
import type { Expectation, Progress } from './live-progress.js';
import { paint, paintStatus, printable } from './output.js';

export function eventLine(
  { time, kind, path, status, reason }: EventReport,
  stackName: string,
  stream: NodeJS.WriteStream,
): string {
  const why = kind === 'routine' ? '' : `  ${reason}`;
  return `${paint('dim', time.slice(11, 19), stream)} ${paintStatus(status.padEnd(20), stream)} ${printable((path || `(stack ${stackName})`) + why)}`;
}

export async function startProgress(stackName: string, expectation: Expectation): Promise<Progress> {
  const stream = process.stderr;
  const write = (events: readonly EventReport[]): void => {
    if (events.length > 0) stream.write(`${events.map((event) => eventLine(event, stackName, stream)).join('\n')}\n`);
  };
  if (!stream.isTTY) return { show: write, end: () => {} };
  return (await import('./live-progress.js')).startLiveProgress(stream, write, expectation);
}
