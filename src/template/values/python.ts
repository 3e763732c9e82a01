// Python's spelling, truth and equality, where templates can see them. Secret marks do not count in any of them.
import { floatText } from './python-number.js';
import { Float, isMap, UNKNOWN, unwrap, type Value } from './value.js';

const ESCAPES: Readonly<Record<string, string>> = { '\\': '\\\\', '\n': '\\n', '\r': '\\r', '\t': '\\t' };

function escaped(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [letter, width] = code < 0x100 ? ['x', 2] : code < 0x10000 ? ['u', 4] : ['U', 8];
  return ESCAPES[character] ?? `\\${letter}${code.toString(16).padStart(width, '0')}`;
}

/** Python's `repr`. */
export function pythonRepr(marked: Value): string {
  const value = unwrap(marked);
  if (typeof value !== 'string') return pythonText(value);
  const body = value.replace(/(?! )[\\\p{C}\p{Z}]/gu, escaped);
  return value.includes("'") && !value.includes('"') ? `"${body}"` : `'${body.replaceAll("'", "\\'")}'`;
}

/** Python's `str`. */
export function pythonText(marked: Value): string {
  const value = unwrap(marked);
  if (typeof value === 'string') return value;
  if (value === null || value === UNKNOWN) return 'None';
  if (typeof value === 'boolean') return value ? 'True' : 'False';
  if (value instanceof Float) return floatText(value.value);
  if (Array.isArray(value)) return `[${value.map(pythonRepr).join(', ')}]`;
  if (!isMap(value)) return String(value);
  return `{${Array.from(value, ([key, member]) => `${pythonRepr(key)}: ${pythonRepr(member)}`).join(', ')}}`;
}

export function isTruthy(marked: Value): boolean {
  const value = unwrap(marked);
  if (value instanceof Float) return value.value !== 0;
  if (Array.isArray(value)) return value.length > 0;
  return isMap(value) ? value.size > 0 : Boolean(value);
}

/** Text that two values share just when Python calls them equal: `1`, `1.0` and `true` are. */
export function equalityKey(marked: Value): string {
  const value = unwrap(marked);
  if (typeof value === 'string') return `"${value.length}:${value}`;
  if (typeof value === 'boolean') return value ? '1' : '0';
  if (value instanceof Float) return String(Number.isInteger(value.value) ? BigInt(value.value) : value.value);
  if (Array.isArray(value)) return `[${value.map(equalityKey).join()}]`;
  if (!isMap(value)) return String(value);
  const members = Array.from(value, ([key, member]) => `${equalityKey(key)}:${equalityKey(member)}`);
  return `{${members.sort().join()}}`;
}

export const pythonEquals = (left: Value, right: Value): boolean => equalityKey(left) === equalityKey(right);

/** Orders text by code point, where JavaScript orders it by UTF-16 unit. */
export function compareText(left: string, right: string): number {
  if (left === right) return 0;
  let at = 0;
  while (left.charCodeAt(at) === right.charCodeAt(at)) at++;
  return (left.codePointAt(at) ?? -1) - (right.codePointAt(at) ?? -1);
}

/** The number of code points. */
export function textLength(text: string): number {
  return text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);
}
