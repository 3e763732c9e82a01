// Problems to what users read.
import type { Diagnostic, Problem } from '../diagnostics/diagnostic.js';
import { Fault } from '../diagnostics/fault.js';
import { MAX_QUOTED_LENGTH } from '../diagnostics/lines.js';
import { Origins, originsFileOf } from '../diagnostics/origins.js';
import { compareText } from '../values/python.js';
import { offloaded } from '../work/offload.js';
import { QUICK_YAML_LENGTH } from './document.js';
import { SourceFile } from './source-file.js';

/** For long files, the last problems that were located in them. A caller that cannot wait finds them here. */
const located = new WeakMap<object, { readonly problems: string; readonly diagnostics: string }>();
const PARAMETER_SECTIONS: readonly unknown[] = ['parameters', 'Parameters', 'parameter_defaults'];

/** A value that was given by name is written nowhere, so its problems are placed at its parameter's definition. */
function parameterOf({ path: [section, name, member], via }: Problem): string | undefined {
  const isValue = member === undefined || member === 'default' || member === 'Default';
  return !via?.length && isValue && PARAMETER_SECTIONS.includes(section) ? name?.toString() : undefined;
}

/**
 * Finds each problem's line and column, at its origin if its file was generated. The result is sorted; of equal
 * problems one stays, an error if any is.
 */
export function locate(given: Iterable<Problem>, files: ReadonlyMap<string, string>): Diagnostic[] {
  const all = [...given];
  if (all.length === 0 || [...files.values()].reduce((sum, { length }) => sum + length, 0) <= QUICK_YAML_LENGTH)
    return findDiagnostics(all, files);
  const problems = JSON.stringify(all);
  let known = located.get(files);
  if (known?.problems !== problems) {
    known = { problems, diagnostics: locateInLongFiles(problems, files) };
    located.set(files, known);
  }
  return JSON.parse(known.diagnostics);
}

function locateInLongFiles(problems: string, files: ReadonlyMap<string, string>): string {
  const findIn = (some: typeof files): string => JSON.stringify(findDiagnostics(JSON.parse(problems), some));
  try {
    return offloaded('locate', [problems, new Map(files)], () => findIn(files), true) as string;
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    // Past a limit, the problems are still told, without their lines.
    return findIn(new Map());
  }
}

export function findDiagnostics(problems: readonly Problem[], files: ReadonlyMap<string, string>): Diagnostic[] {
  const sources = new Map(Array.from(files, ([name, text]) => [name, new SourceFile(text)]));
  const found = new Map<string, Diagnostic>();
  const origins = new Map<string, Origins>();
  let hidden: Set<string> | undefined;
  for (const problem of problems) {
    const { severity, message, suggestion, code, subject, via } = problem;
    const sourceFile = sources.get(problem.file);
    const position = sourceFile?.positionOf(problem) ?? problem.position ?? { line: 1, column: 1 };
    if (!origins.has(problem.file)) origins.set(problem.file, new Origins(files.get(originsFileOf(problem.file))));
    const origin = origins.get(problem.file)?.of(problem.path);
    const { file, line, column } = origin ?? { file: problem.file, ...position };
    const identity = JSON.stringify([file, line, column, message]);
    const earlier = found.get(identity);
    if (earlier && (earlier.severity === 'error' || severity === 'warning')) continue;
    hidden ??= new Set([...sources.values()].flatMap((source) => source.hiddenNames()));
    // An origin is as secret as what was generated from it.
    const isHidden = problem.path[0] === 'parameters' && hidden.has(String(problem.path[1]));
    const isDiscreet = origin && !isHidden && sourceFile?.discreetLine(position.line, hidden) !== undefined;
    const source = origin && !isDiscreet ? undefined : sources.get(file)?.discreetLine(line, hidden);
    const parameter = problem.parameter ?? parameterOf(problem);
    found.set(identity, {
      severity,
      message,
      file,
      line,
      column,
      ...(source && source.length <= MAX_QUOTED_LENGTH && { source }),
      ...(isDiscreet && !sources.has(file) && { isQuotable: true }),
      ...(suggestion && { suggestion }),
      ...(code && { code }),
      ...(subject && { subject }),
      ...(parameter && { parameter }),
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
