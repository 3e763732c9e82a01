import type { ChangeReport, PropertyReport } from '../runtime/index.js';
import { NOT_KNOWN } from '../runtime/reports.js';
import { type Json, MASK } from '../template/index.js';
import { paint, printable } from './output.js';

const MAX_VALUE_WIDTH = 100;
const CONTEXT_WIDTH = 20;
const MARKS = { create: ['+', 'green'], update: ['~', 'yellow'], replace: ['±', 'red'], delete: ['-', 'red'] } as const;

export const POSSIBLY = 'Possibly: it depends on values known after apply.';

/** Whether a reason says more than the action and the properties do. */
export const isTelling = (reason: string): boolean => !/^It is new|^[^.]* changed\.$|^$/.test(reason);

const textOf = (value: Json | undefined): string =>
  value === undefined ? '(not set)' : value === NOT_KNOWN || value === MASK ? value : JSON.stringify(value);

function excerpt(text: string, from: number): string {
  const start = text.length > MAX_VALUE_WIDTH ? Math.max(0, from - CONTEXT_WIDTH) : 0;
  return `${start > 0 ? '…' : ''}${text.slice(start, start + MAX_VALUE_WIDTH)}${text.length > start + MAX_VALUE_WIDTH ? '…' : ''}`;
}

export function propertyText({ name, named, ...sent }: PropertyReport, isNew: boolean): string {
  const { before, after } = named ?? sent;
  const [old, next] = [textOf(before), textOf(after)];
  if (isNew) return `${name}: ${excerpt(next, 0)}`;
  // A long value is shown from where it starts to differ.
  let same = 0;
  while (same < old.length && old[same] === next[same]) same++;
  return `${name}: ${excerpt(old, same)} → ${excerpt(next, same)}`;
}

export function planSummary(changes: readonly ChangeReport[]): string {
  const counts = Object.keys(MARKS).map(
    (action) => [changes.filter((change) => change.action === action).length, action] as const,
  );
  const parts = counts.filter(([count]) => count > 0).map(([count, action]) => `${count} to ${action}`);
  return parts.length > 0 ? `Plan: ${parts.join(', ')}.` : 'No changes.';
}

/** With `brief`, what is only created is listed without its properties. */
export function planText(changes: readonly ChangeReport[], stream: NodeJS.WriteStream, { brief = false } = {}): string {
  const lines = changes.flatMap(({ path, type, action, certain, reason, properties, origin }) => {
    const [mark, colour] = MARKS[action];
    const isNew = action === 'create';
    const notes = [certain ? '' : POSSIBLY, isTelling(reason) ? reason : '', origin ? `From ${origin}.` : ''];
    const head = `${paint(colour, `${mark} ${action.padEnd(7)}`, stream)} ${printable(`${path} (${type})`)}  ${paint('dim', printable(notes.filter(Boolean).join(' ')), stream)}`;
    const details = (isNew && brief ? [] : properties).map((property) => {
      return `      ${printable(propertyText(property, isNew))}${property.replaces ? paint('red', '  (forces replacement)', stream) : ''}`;
    });
    return [head.trimEnd(), ...details];
  });
  return [...lines, ...(lines.length > 0 ? [''] : []), planSummary(changes)].join('\n');
}
