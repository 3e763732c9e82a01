// Where the cursor is in the tree of a text that is half typed. A mark takes the place of the word under it, and the
// line is finished in each likely way until the parser finds the mark.
import type { Path } from '../template/index.js';
import { YamlError, type YamlNode } from '../template/syntax/yaml.js';
import { attempt, closersOf, recover } from './recover.js';
import { Source } from './source.js';
import { leavesOf, type Span } from './tree.js';

const MARK = '\ue000cursor';
const BREAK = /[\s,[\]{}"']/;

export interface Cursor {
  /** The text with the mark in it. */
  readonly source: Source;
  /** The word that a completion replaces. */
  readonly word: Span;
  /** Set if a scalar may be written here. */
  readonly value?: Path;
  /** Set if a key may be written here: the path of its map. */
  readonly map?: Path;
}

function wordAt(text: string, offset: number): Span {
  let [start, end] = [offset, offset];
  while (!BREAK.test(text[start - 1] ?? ' ')) start--;
  // JSON needs no blank after a key's colon.
  if (text[start] === ':' && start < offset) start++;
  while (!BREAK.test(text[end] ?? ' ')) end++;
  if (end > offset && text[end - 1] === ':') end--;
  return { start, end };
}

function* readings(before: string, after: string): Generator<YamlNode | undefined> {
  const head = before + MARK;
  const line = head.slice(Math.max(head.lastIndexOf('\n'), head.lastIndexOf('\r')) + 1);
  const [rest = ''] = /^[^\r\n]*/.exec(after) ?? [];
  const later = after.slice(rest.length);
  const quote = /^["']?/.exec(closersOf(line))?.[0] ?? '';
  const closers = closersOf(line + rest);
  const whole = [rest + closers, `${rest}${closers}: `];
  const endings = [...whole, rest, `${rest},`, `${rest}: 0,`, closersOf(line), `${closersOf(line)},`, `${quote}: 0,`];
  for (const ending of new Set(endings)) {
    const root = attempt(head + ending + later);
    if (!(root instanceof YamlError)) yield root;
  }
  for (const ending of whole) yield recover(head + ending + later, MARK);
  // What follows is beyond repair.
  for (const ending of [closersOf(head), `${closersOf(line)}: `]) yield recover(head + ending, MARK);
}

export function cursorAt({ text, file, uri }: Source, offset: number): Cursor | undefined {
  const word = wordAt(text, offset);
  const [before, after] = [text.slice(0, word.start), text.slice(word.end)];
  const lead = before.slice(Math.max(before.lastIndexOf('\n'), before.lastIndexOf('\r')) + 1);
  if (/^\s*#/.test(lead + text.slice(word.start, offset))) return undefined;
  for (const root of readings(before, after)) {
    const leaf = leavesOf(root).find((each) => each.text === MARK);
    if (!leaf) continue;
    const source = new Source(file, uri, before + MARK + after, root);
    if (leaf.isKey) return { source, word, map: leaf.path.slice(0, -1) };
    // A word alone on its line may yet become a key.
    return { source, word, value: leaf.path, map: /^[\s-]*$/.test(lead) ? leaf.path : undefined };
  }
  return undefined;
}

export const isMark = (name: string): boolean => name === MARK;
