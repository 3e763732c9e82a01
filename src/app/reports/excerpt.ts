// The lines of a stored template that define something.
import type { Catalog, ParsedGoal } from '../../engine/index.js';
import { locate, MASK, type Place, type Problem } from '../../template/index.js';
import { writtenSecretsOf } from '../secrets/written.js';

export interface Excerpt {
  readonly file: string;
  readonly line: number;
  /** Empty if the file is not stored, as a program is not. A line that may hold a secret is masked. */
  readonly lines: readonly { readonly number: number; readonly text: string }[];
}

const LINES_BEFORE = 1;
const MAX_LINES = 300;

const indentOf = (text: string): number => text.search(/\S/);

/** The number of the last line of the block that starts at `line`: that is, of all that is indented further. */
function endOfBlock(lines: readonly string[], line: number): number {
  const indent = indentOf(lines[line - 1] ?? '');
  const rest = lines.slice(line, line + MAX_LINES);
  const length = rest.findIndex((text) => /^\s*[^\s#]/.test(text) && indentOf(text) <= indent);
  return line + (length < 0 ? rest.length : length);
}

const problemAt = (place: Place): Problem => ({ ...place, severity: 'error', message: '' });

export function excerptOf(catalog: Catalog, parsedGoal: ParsedGoal, place: Place): Excerpt {
  const { files } = parsedGoal.goal.bundle;
  const secrets = writtenSecretsOf(catalog, parsedGoal);
  const { file = place.file, line = 1 } = locate([problemAt({ ...place, atKey: true })], files)[0] ?? {};
  const first = Math.max(1, line - LINES_BEFORE);
  const all = (files.get(file) ?? '').trimEnd().split(/\r\n?|\n/);
  const written = files.has(file) ? all.slice(first - 1, endOfBlock(all, line)) : [];
  const places = written.map((_, index) => problemAt({ file, path: [], position: { line: first + index, column: 1 } }));
  const discreet = new Map(locate(places, files).map((each) => [each.line, each.source]));
  const lines = written.map((text, index) => ({
    number: first + index,
    text: text.trim() && (secrets.isInLine(text) ? MASK : (discreet.get(first + index) ?? MASK)),
  }));
  return { file, line, lines };
}
