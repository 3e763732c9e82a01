// Finds things in a parsed file, and where they are written.
import type { Path } from '../template/index.js';
import { skipBlanks, type YamlNode } from '../template/syntax/yaml.js';

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** A key or a scalar. A key has the path of its value. */
export interface Leaf {
  readonly path: Path;
  readonly isKey: boolean;
  readonly text: string;
  readonly node: YamlNode;
}

export function nodeAt(root: YamlNode | undefined, path: Path): YamlNode | undefined {
  return path.reduce((node, step) => node?.members?.get(step)?.node, root);
}

export function keysAt(root: YamlNode | undefined, path: Path): string[] {
  return [...(nodeAt(root, path)?.members?.keys() ?? [])].filter((key) => typeof key === 'string');
}

/** What an alias or a merge brings in is listed at each of its paths. */
export function leavesOf(root: YamlNode | undefined): Leaf[] {
  const leaves: Leaf[] = [];
  const visit = (node: YamlNode, path: Path): void => {
    if (node.text !== undefined && !node.isEmpty) leaves.push({ path, isKey: false, text: node.text, node });
    for (const [step, { key, node: member }] of node.members ?? []) {
      const inner = [...path, step];
      if (key) leaves.push({ path: inner, isKey: true, text: String(step), node: key });
      visit(member, inner);
    }
  };
  if (root) visit(root, []);
  return leaves;
}

const TAG_OR_ANCHOR = /[!&][^\s,[\]{}]*/y;
const ALIAS = /\*[^\s,[\]{}]*/y;
const QUOTED = /"[^"\\]*(?:\\.[^"\\]*)*"|'[^']*(?:''[^']*)*'/sy;

function endOf(pattern: RegExp, text: string, start: number): number | undefined {
  pattern.lastIndex = start;
  return pattern.test(text) ? pattern.lastIndex : undefined;
}

/** Where a scalar is written, without its tag, anchor and quotes. */
export function spanOf(text: string, { from, end, text: scalar = '' }: YamlNode): Span {
  let start = from;
  for (let next: number | undefined = from; next !== undefined; next = endOf(TAG_OR_ANCHOR, text, start))
    start = skipBlanks(text, next);
  const closed = endOf(QUOTED, text, start);
  if (closed !== undefined) return { start: start + 1, end: closed - 1 };
  if (text.startsWith(scalar, start)) return { start, end: start + scalar.length };
  return { start, end: endOf(ALIAS, text, start) ?? Math.max(start, end) };
}
