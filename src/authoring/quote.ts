// A program stays on its author's machine, so only there can a diagnostic quote it.
import { readFileSync, statSync } from 'node:fs';
import type { Diagnostic } from '../template/diagnostics/diagnostic.js';
import { Lines, MAX_QUOTED_LENGTH, withoutByteOrderMark } from '../template/diagnostics/lines.js';

/** Adds the line that a diagnostic was moved to, from disk. A service must never call this. */
export function quoted({ isQuotable, ...diagnostic }: Diagnostic): Diagnostic {
  if (!isQuotable || !statSync(diagnostic.file, { throwIfNoEntry: false })?.isFile()) return diagnostic;
  const source = new Lines(withoutByteOrderMark(readFileSync(diagnostic.file, 'utf8'))).textOf(diagnostic.line);
  return source.length <= MAX_QUOTED_LENGTH ? { ...diagnostic, source } : diagnostic;
}
