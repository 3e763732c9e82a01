// Problems to what users read.
import type { Diagnostic, Problem } from './diagnostic.js';
import { compareText } from './python.js';
import { SourceFile } from './source-file.js';

/** A longer line, as in JSON with no line ends, shows nothing useful. */
const MAX_SOURCE_LENGTH = 400;

/** Finds each problem's line and column. The result is sorted; of equal problems one stays, an error if any is. */
export function locate(problems: Iterable<Problem>, files: ReadonlyMap<string, string>): Diagnostic[] {
  const sources = new Map(Array.from(files, ([name, text]) => [name, new SourceFile(text)]));
  const found = new Map<string, Diagnostic>();
  let hidden: Set<string> | undefined;
  for (const problem of problems) {
    const { severity, message, file, suggestion, code, via } = problem;
    const sourceFile = sources.get(file);
    const { line, column } = sourceFile?.positionOf(problem) ?? problem.position ?? { line: 1, column: 1 };
    const identity = JSON.stringify([file, line, column, message]);
    const earlier = found.get(identity);
    if (earlier && (earlier.severity === 'error' || severity === 'warning')) continue;
    hidden ??= new Set([...sources.values()].flatMap((source) => source.hiddenNames()));
    const source = sourceFile?.discreetLine(line, hidden);
    found.set(identity, {
      severity,
      message,
      file,
      line,
      column,
      ...(source && source.length <= MAX_SOURCE_LENGTH && { source }),
      ...(suggestion && { suggestion }),
      ...(code && { code }),
      ...(via?.length && { via }),
    });
  }
  return [...found.values()].sort((a, b) => compareText(a.file, b.file) || a.line - b.line || a.column - b.column);
}

/** Text in the manner of a compiler, with no final line end. */
export function formatDiagnostic({
  file,
  line,
  column,
  severity,
  message,
  source,
  via,
  suggestion,
}: Diagnostic): string {
  const lines = [`${file}:${line}:${column}: ${severity}: ${message}`];
  if (source !== undefined) {
    const margin = ' '.repeat(String(line).length);
    const lead = source.slice(0, column - 1).replace(/[^\t]/gu, ' ');
    // A control character in a template must not reach the terminal.
    lines.push(`  ${line} | ${source.replace(/(?!\t)\p{Cc}/gu, ' ')}`, `  ${margin} | ${lead}^`);
  }
  if (via?.length) lines.push(`  in the nested stack of ${via.join('/')}`);
  if (suggestion !== undefined) lines.push(`  ${suggestion}`);
  return lines.join('\n');
}

/** All on one line, for a status reason or an API's message. */
export function diagnosticLine({ file, line, column, message, suggestion, via }: Diagnostic): string {
  const advice = suggestion === undefined ? '' : `${/[.?!]$/.test(message) ? '' : '.'} ${suggestion}`;
  return `${file}:${line}:${column}: ${via?.length ? `in ${via.join('/')}: ` : ''}${message}${advice}`;
}
