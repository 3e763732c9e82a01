import type { VNode } from 'preact';

export type Tone = 'good' | 'busy' | 'bad' | 'warn' | 'idle';

export function toneOf(status: string): Tone {
  if (status.endsWith('FAILED')) return 'bad';
  if (status.endsWith('IN_PROGRESS')) return 'busy';
  if (/^(SUSPEND|ROLLBACK)/.test(status)) return 'warn';
  return /^(INIT|DELETE)/.test(status) ? 'idle' : 'good';
}

export const wordsOf = (status: string): string =>
  status === 'INIT_COMPLETE' ? 'Waiting' : status.charAt(0) + status.slice(1).toLowerCase().replaceAll('_', ' ');

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

export function Status({ status }: { status: string }): VNode {
  return <span class={`badge ${toneOf(status)}`}>{wordsOf(status)}</span>;
}

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' });

export function Time({ time }: { time: string }): VNode {
  return (
    <time class="muted" dateTime={time} title={time}>
      {TIME.format(new Date(time))}
    </time>
  );
}
