// On a terminal: below the finished lines, the counts and the resources that are running.
import { createLogUpdate } from 'log-update';
import type { EventReport } from '../runtime/index.js';
import { paint, paintStatus, printable } from './output.js';

const MAX_ROWS = 12;
const REDRAW_MS = 500;

export interface Progress {
  show(events: readonly EventReport[]): void;
  end(): void;
}

/** `planned` are the paths that the plan changes. `waitsOf` says, by path, what running resources wait for. */
export interface Expectation {
  readonly planned?: readonly string[];
  waitsOf?(): ReadonlyMap<string, string>;
}

const isRunning = ({ status }: EventReport): boolean => status.endsWith('IN_PROGRESS');

export function startLiveProgress(
  stream: NodeJS.WriteStream,
  write: (events: readonly EventReport[]) => void,
  { planned = [], waitsOf }: Expectation,
): Progress {
  const live = createLogUpdate(stream, { showCursor: true });
  const waiting = new Set(planned);
  const running = new Map<string, EventReport>();
  /** By path, whether its last step failed. */
  const ended = new Map<string, boolean>();

  function note(event: EventReport): void {
    const { path, status } = event;
    if (!path || status.startsWith('SIGNAL')) return;
    for (const paths of [waiting, running, ended]) paths.delete(path);
    if (isRunning(event)) running.set(path, event);
    else ended.set(path, status.endsWith('FAILED'));
  }

  function counts(): string {
    const failed = [...ended.values()].filter(Boolean).length;
    const parts = [`${ended.size - failed} done`, `${running.size} running`];
    if (planned.length > 0) parts.push(`${waiting.size} waiting`);
    if (failed > 0) parts.push(`${failed} failed`);
    return parts.join(', ');
  }

  function draw(): void {
    const waits = waitsOf?.();
    const rows = [...running.values()].slice(0, MAX_ROWS).map(({ path, status, time }) => {
      const seconds = `${Math.round((Date.now() - Date.parse(time)) / 1000)} s`;
      const wait = waits?.has(path) ? paint('dim', printable(`  waits for ${waits.get(path)}`), stream) : '';
      return `${seconds.padStart(8)} ${paintStatus(status.padEnd(20), stream)} ${printable(path)}${wait}`;
    });
    if (running.size > MAX_ROWS) rows.push(`         and ${running.size - MAX_ROWS} more`);
    live([...rows, counts()].join('\n'));
  }

  const timer = setInterval(draw, REDRAW_MS).unref();
  return {
    show(events) {
      events.forEach(note);
      live.clear();
      write(events.filter((event) => !isRunning(event) || event.kind !== 'routine'));
      draw();
    },
    end() {
      clearInterval(timer);
      live.clear();
    },
  };
}
