// Values to JSON text.
import { compareText } from './python.js';
import { floatText } from './python-number.js';
import { Float, isMap, Secret, UNKNOWN, unwrap, type Value } from './value.js';

// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON escapes them
const NEEDS_ESCAPE = /["\\\u0000-\u001f\ud800-\udfff]/;

/** `JSON.stringify`, but quicker for the short words that most values are made of. */
export const jsonString = (text: string): string =>
  text.length > 64 || NEEDS_ESCAPE.test(text) ? JSON.stringify(text) : `"${text}"`;

/** JSON has no infinity, but every reader takes a number too large for one. */
function portableFloat(value: number): string {
  if (Number.isFinite(value)) return floatText(value);
  if (Number.isNaN(value)) return 'null';
  return value > 0 ? '1e999' : '-1e999';
}

function stringifyObject(data: object): string {
  if (Array.isArray(data)) return `[${data.map(stringifyJson).join()}]`;
  if (data instanceof Float) return portableFloat(data.value);
  if (data instanceof Secret) return stringifyJson(data.value);
  if (data instanceof Date) return JSON.stringify(data);
  const members: string[] = [];
  for (const [key, member] of data instanceof Map ? data : Object.entries(data)) {
    if (member !== undefined) members.push(`${jsonString(String(key))}:${stringifyJson(member)}`);
  }
  return `{${members.join()}}`;
}

/** Compact JSON for plain data that may hold values. Secrets are revealed, and UNKNOWN becomes null. */
export function stringifyJson(data: unknown): string {
  switch (typeof data) {
    case 'string':
      return jsonString(data);
    case 'number':
      return Number.isFinite(data) ? String(data) : portableFloat(data);
    case 'boolean':
    case 'bigint':
      return String(data);
    case 'object':
      return data === null ? 'null' : stringifyObject(data);
    default:
      return 'null';
  }
}

const PIECE_LENGTH = 200_000;
const PIECE_PARTS = 20_000;

/** A list whose members are made only as they are written. It can be read once. */
export function* lazyMap<Item, Made>(items: Iterable<Item>, make: (item: Item) => Made): Generator<Made> {
  for (const item of items) yield make(item);
}

export const isLazyList = (data: unknown): data is Generator<unknown> =>
  (data as { [Symbol.toStringTag]?: string } | null)?.[Symbol.toStringTag] === 'Generator';

interface Open {
  /** A list's items, or a map's entries. */
  readonly members: Iterator<unknown>;
  readonly isList: boolean;
  isEmpty: boolean;
}

/** A surrogate pair that is cut in two is written as two escapes, which JSON reads as the pair. */
function* textPieces(text: string): Generator<string, void> {
  yield '"';
  for (let start = 0; start < text.length; start += PIECE_LENGTH)
    yield JSON.stringify(text.slice(start, start + PIECE_LENGTH)).slice(1, -1);
  yield '"';
}

/** The text of `stringifyJson`, in pieces that are each quick to write. It also takes the lists of `lazyMap`. */
export function* jsonPieces(whole: unknown): Generator<string, void> {
  const open: Open[] = [];
  let parts: string[] = [];
  let length = 0;
  let longText = '';
  function write(text: string): void {
    parts.push(text);
    length += text.length;
  }
  function begin(marked: unknown): void {
    const data = marked instanceof Secret ? marked.value : marked;
    const isScalar = typeof data !== 'object' || data === null || data instanceof Float || data instanceof Date;
    if (typeof data === 'string' && data.length > PIECE_LENGTH) longText = data;
    else if (isScalar) write(stringifyJson(data));
    else {
      const isList = Array.isArray(data) || isLazyList(data);
      const members = isList || data instanceof Map ? data : Object.entries(data);
      write(isList ? '[' : '{');
      open.push({ members: members[Symbol.iterator](), isList, isEmpty: true });
    }
  }
  function writeMember(holder: Open, label: string, member: unknown): void {
    write(holder.isEmpty ? label : `,${label}`);
    holder.isEmpty = false;
    begin(member);
  }
  begin(whole);
  for (;;) {
    if (length > PIECE_LENGTH || parts.length > PIECE_PARTS || longText) {
      yield parts.join('');
      if (longText) yield* textPieces(longText);
      [parts, length, longText] = [[], 0, ''];
    }
    const top = open.at(-1);
    if (!top) break;
    const { done, value: member } = top.members.next();
    if (done) write(open.pop()?.isList ? ']' : '}');
    else if (top.isList) writeMember(top, '', member);
    else {
      const [key, value] = member as [unknown, unknown];
      if (value !== undefined) writeMember(top, `${jsonString(String(key))}:`, value);
    }
  }
  yield parts.join('');
}

export const unicodeEscape = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

const asciiString = (text: string): string => jsonString(text).replace(/[\u007f-\uffff]/g, unicodeEscape);

/** Python's `json.dumps`, byte for byte. */
export function pythonJson(marked: Value, options: { readonly sortKeys?: boolean } = {}): string {
  const value = unwrap(marked);
  if (typeof value === 'string') return asciiString(value);
  if (value === UNKNOWN) return 'null';
  if (value instanceof Float) return Number.isFinite(value.value) ? floatText(value.value) : String(value.value);
  if (Array.isArray(value)) return `[${value.map((item) => pythonJson(item, options)).join(', ')}]`;
  if (!isMap(value)) return String(value);
  const members = [...value];
  if (options.sortKeys) members.sort(([a], [b]) => compareText(a, b));
  return `{${members.map(([key, member]) => `${asciiString(key)}: ${pythonJson(member, options)}`).join(', ')}}`;
}

/** The key that a scalar becomes in a map. */
export const keyText = (key: Value): string => (typeof key === 'string' ? key : pythonJson(key));
