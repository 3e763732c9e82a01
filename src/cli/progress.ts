// An operation's progress: a live list on a terminal, plain lines in a log.
import { createLogUpdate } from 'log-update';
import type { EventReport } from '../runtime/index.js';
import { paint, paintStatus, printable } from './output.js';

const MAX_LIVE_ROWS = 12;

export interface Progress {
  show(events: readonly EventReport[]): void;
  end(): void;
}

export function eventLine(
  { time, kind, path, status, reason }: EventReport,
  stackName: string,
  stream: NodeJS.WriteStream,
): string {
  const why = kind === 'routine' ? '' : `  ${reason}`;
  return `${paint('dim', time.slice(11, 19), stream)} ${paintStatus(status.padEnd(20), stream)} ${printable((path || `(stack ${stackName})`) + why)}`;
}

export function startProgress(stackName: string): Progress {
  const stream = process.stderr;
  const write = (events: readonly EventReport[]): void => {
    if (events.length > 0) stream.write(`${events.map((event) => eventLine(event, stackName, stream)).join('\n')}\n`);
  };
  if (!stream.isTTY) return { show: write, end: () => {} };

  const live = createLogUpdate(stream, { showCursor: true });
  const busy = new Map<string, EventReport>();
  return {
    show(events) {
      const isBusy = ({ status, kind }: EventReport): boolean => status.endsWith('IN_PROGRESS') && kind === 'routine';
      for (const event of events) {
        if (event.status.endsWith('IN_PROGRESS') && event.path) busy.set(event.path, event);
        else busy.delete(event.path);
      }
      live.clear();
      write(events.filter((event) => !isBusy(event)));
      const rows = [...busy.values()].slice(0, MAX_LIVE_ROWS).map(({ path, status, time }) => {
        return `${`${Math.round((Date.now() - Date.parse(time)) / 1000)} s`.padStart(8)} ${paintStatus(status.padEnd(20), stream)} ${printable(path)}`;
      });
      if (busy.size > MAX_LIVE_ROWS) rows.push(`         and ${busy.size - MAX_LIVE_ROWS} more`);
      if (rows.length > 0) live(rows.join('\n'));
    },
    end: () => live.clear(),
  };
}
