// Results go to standard output; progress and notices go to standard error.
import { styleText } from 'node:util';
import { quoted } from '../authoring/quote.js';
import { type Diagnostic, formatDiagnostic, stringifyJson } from '../template/index.js';

export const EXIT = { failed: 1, usage: 2, differences: 3 } as const;

/** A failure with more to say in JSON, such as the members of the stack that failed. */
export class CommandFailure extends Error {
  constructor(
    message: string,
    readonly members: object = {},
    readonly diagnostics: readonly Diagnostic[] = [],
  ) {
    super(message);
  }
}

/** Text from templates and clouds must not be able to drive the terminal. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, '\uFFFD');

export const print = (text: string): void => void process.stdout.write(`${text}\n`);
export const printJson = (data: unknown): void => print(stringifyJson(data));
export const notice = (text: string): void => void process.stderr.write(`${printable(text)}\n`);

export function paint(
  style: Parameters<typeof styleText>[0],
  text: string,
  stream: NodeJS.WriteStream = process.stdout,
): string {
  return stream.isTTY && stream.hasColors() ? styleText(style, text) : text;
}

export function paintStatus(status: string, stream?: NodeJS.WriteStream): string {
  return paint(status.includes('FAILED') ? 'red' : status.includes('COMPLETE') ? 'green' : 'yellow', status, stream);
}

export function printTable(head: string[], rows: readonly (string | number | null)[][]): void {
  const cells = [head, ...rows].map((row) => row.map((cell) => printable(String(cell ?? '')).replace(/\s+/g, ' ')));
  const widths = head.map((_, column) => cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0));
  const lines = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  print([paint('bold', lines[0] ?? ''), ...lines.slice(1)].join('\n'));
}

/** By a problem's code, the flag that gets past it. */
const FLAG_HINTS: Record<string, string> = { quota: '--no-quota-check goes ahead all the same.' };

export function showDiagnostics(diagnostics: readonly Diagnostic[]): void {
  for (const diagnostic of diagnostics) {
    const suggestion = [diagnostic.suggestion, FLAG_HINTS[diagnostic.code ?? '']].filter(Boolean).join(' ');
    notice(`${formatDiagnostic(quoted({ ...diagnostic, suggestion: suggestion || undefined }))}\n`);
  }
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

export function reportFailure(error: unknown, asJson: boolean): void {
  const {
    message = String(error),
    members,
    diagnostics = [],
    suggestion,
  } = error as Partial<CommandFailure> & { suggestion?: string };
  const text = suggestion ? `${message} ${suggestion}` : message;
  if (asJson) {
    printJson({ ...members, error: { message: text }, diagnostics: diagnostics.map(quoted) });
    return;
  }
  showDiagnostics(diagnostics);
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
  notice(errors > 0 ? `${counted(errors, 'error')}. Nothing was changed.` : `error: ${text}`);
  if (process.env.CONVECT_DEBUG) notice(String((error as Error).stack));
}
