// One value before and after a change, as a term and its lines in a list of facts.
import type { VNode } from 'preact';
import type { PropertyReport } from '../../app/index.js';
import { diffLines, type Hunk } from './line-diff.js';

/** Unchanged lines to show on each side of a change. */
const CONTEXT = 2;
const LOOKS = { kept: ['kept', ' '], removed: ['bad', '−'], added: ['good', '+'] } as const;

function linesOf(value: unknown, isQuoted: boolean): string[] {
  if (value === undefined || value === null) return [];
  const text = typeof value === 'string' && !isQuoted ? value.replace(/\n$/, '') : JSON.stringify(value, null, 2);
  return (text || '""').split('\n');
}

function hunksOf(before: unknown, after: unknown): Hunk[] {
  // Values such as 1 and "1" differ only in their quotes.
  const isQuoted = linesOf(before, false).join() === linesOf(after, false).join() && before !== after;
  const [old, next] = [linesOf(before, isQuoted), linesOf(after, isQuoted)];
  if (old.join('\n') !== next.join('\n')) return diffLines(old, next);
  // Two masks look alike, and are still a change.
  return [
    { kind: 'removed', lines: old },
    { kind: 'added', lines: next },
  ];
}

function shownLines({ kind, lines }: Hunk, isFirst: boolean, isLast: boolean): string[] {
  if (kind !== 'kept') return lines;
  if (isFirst) return lines.slice(-CONTEXT);
  if (isLast) return lines.slice(0, CONTEXT);
  return lines.length > 2 * CONTEXT + 1 ? [...lines.slice(0, CONTEXT), '⋮', ...lines.slice(-CONTEXT)] : lines;
}

export function Difference({ name, named, replaces, ...sent }: Partial<PropertyReport>): VNode {
  const { before, after } = named ?? sent;
  const hunks = hunksOf(before, after).filter(({ lines }) => lines.length > 0);
  return (
    <div>
      <dt>
        {name} {replaces && <span class="badge bad">forces replacement</span>}
      </dt>
      <dd class="diff">
        {hunks.map((hunk, index) => {
          const [tone, sign] = LOOKS[hunk.kind];
          const lines = shownLines(hunk, index === 0, index === hunks.length - 1);
          return (
            <pre key={index} class={tone}>
              {lines.map((line) => `${sign} ${line}`).join('\n')}
            </pre>
          );
        })}
      </dd>
    </div>
  );
}
