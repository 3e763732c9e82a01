// A place in a stored template, with the lines around it.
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
const LINES_AFTER = 7;

const problemAt = (place: Place): Problem => ({ ...place, severity: 'error', message: '' });

export function excerptOf(catalog: Catalog, parsedGoal: ParsedGoal, place: Place): Excerpt {
  const { files } = parsedGoal.goal.bundle;
  const secrets = writtenSecretsOf(catalog, parsedGoal);
  const { file = place.file, line = 1 } = locate([problemAt({ ...place, atKey: true })], files)[0] ?? {};
  const first = Math.max(1, line - LINES_BEFORE);
  const written = (
    files
      .get(file)
      ?.trimEnd()
      .split(/\r\n?|\n/) ?? []
  ).slice(first - 1, line + LINES_AFTER);
  const places = written.map((_, index) => problemAt({ file, path: [], position: { line: first + index, column: 1 } }));
  const discreet = new Map(locate(places, files).map((each) => [each.line, each.source]));
  const lines = written.map((text, index) => ({
    number: first + index,
    text: text.trim() && (secrets.isInLine(text) ? MASK : (discreet.get(first + index) ?? MASK)),
  }));
  return { file, line, lines };
}
