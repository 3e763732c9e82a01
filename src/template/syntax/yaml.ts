// YAML text to values. js-yaml reads the syntax; its listener builds the values, because the objects that js-yaml
// builds itself lose the order and the type of keys.
import { type EventType, load, Schema, type State, Type, YAMLException } from 'js-yaml';
import { Fault, quote } from '../diagnostics/fault.js';
import { limits } from '../limits.js';
import { keyText } from '../values/json-text.js';
import { isMap, isNumeric, type Value, type ValueMap } from '../values/value.js';
import { doubtAboutNumber, plainScalar, scalarTags } from './yaml-scalar.js';

/** A value with where it is written. */
export class YamlNode {
  weight = 0;
  height = 0;
  /** A scalar as written. */
  text?: string;
  isMergeKey = false;
  isEmpty = false;
  members?: Map<string | number, { readonly key?: YamlNode; readonly node: YamlNode }>;

  constructor(
    public value: Value,
    /** Blanks and comments may lie between this offset and the value. */
    readonly from: number,
    readonly end: number,
  ) {}
}

export class YamlError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

export interface YamlOptions {
  /** Fills in `members`. */
  readonly keepTree?: boolean;
  readonly warn?: (offset: number, message: string, suggestion: string) => void;
}

type ParserState = State & { tag: string | null; anchor: string | null; anchorMap: Record<string, unknown> };

const ANY_TAG = new Schema({
  explicit: (['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('', { kind, multi: true })),
});
const STANDARD_TAG = 'tag:yaml.org,2002:';
const SHORT_CALL =
  /^!(Ref|Condition|And|Base64|Cidr|Equals|FindInMap|GetAZs|GetAtt|If|Join|Not|Or|Select|Split|Sub|Replace|MemberListToMap|ResourceFacade)$/;
const QUOTE_IT = 'Put it in quotes if it is text.';
const NO_BREAK_SPACE = 'A no-break space (U+00A0), which YAML does not count as a blank,';
const RETYPE_IT = 'Type an ordinary space in its place.';
/** A no-break space where its author would have meant a blank. */
const MISPLACED_SPACE = /^[-?]?\u00a0|\u00a0$|:\u00a0|\u00a0#/;
const BLANKS = /(?:\s+|#.*)*/y;

/** The offset of the first character from `offset` on that is no blank and in no comment. */
export function skipBlanks(text: string, offset: number): number {
  BLANKS.lastIndex = offset;
  BLANKS.test(text);
  return BLANKS.lastIndex;
}

class Builder {
  root = new YamlNode(null, 0, 0);
  firstShortCall?: number;
  private collections = 0;
  private values = 0;
  private readonly nodes: YamlNode[] = [];
  /** For each open node: its offset, and where its children start among `nodes`. */
  private readonly open: number[] = [];

  constructor(
    private readonly text: string,
    private readonly options: YamlOptions,
  ) {}

  listen(event: EventType, state: ParserState): void {
    if (event === 'open') {
      this.open.push(state.position, this.nodes.length);
      return;
    }
    const first = this.open.pop() ?? 0;
    const from = this.open.pop() ?? 0;
    try {
      const node = this.build(state, from, first);
      if (state.tag !== null && state.tag !== '?' && state.tag !== '!') this.applyTag(node, state.tag);
      if (state.anchor !== null) state.anchorMap[state.anchor] = node;
      if (!node.isEmpty) state.result = node;
      while (this.nodes.length > first) this.nodes.pop();
      this.nodes.push(node);
      this.root = node;
    } catch (error) {
      throw error instanceof Fault ? new YamlError(error.message, skipBlanks(this.text, from)) : error;
    }
  }

  private build(state: ParserState, from: number, first: number): YamlNode {
    const { result } = state;
    // A tree takes about twice the memory.
    this.values += this.options.keepTree ? 2 : 1;
    if (this.values > limits.yamlValues)
      throw new Fault(`the document passes the limit of ${limits.yamlValues} keys and values`);
    const node = new YamlNode(null, from, state.position);
    if (typeof result === 'string') this.fillScalar(node, result, state.tag === '?');
    else if (result instanceof YamlNode) this.copy(node, result);
    else if (result === null) return this.emptyOrDash(node, state);
    else if (++this.collections > limits.documentCollections)
      throw new Fault(`the document passes the limit of ${limits.documentCollections} lists and maps`);
    else if (state.kind === 'mapping') this.fillMap(node, first, this.nodes.length);
    else if (state.kind === 'sequence') this.fillList(node, result, first);
    else throw new Fault('an alias may not be inside its own anchor');
    return node;
  }

  private copy(node: YamlNode, original: YamlNode): void {
    node.value = original.value;
    node.weight = original.weight;
    node.height = original.height;
    node.text = original.text;
    node.members = original.members;
  }

  /** Heat takes the dash in `[-, a]` for text, where js-yaml finds nothing. */
  private emptyOrDash(node: YamlNode, state: ParserState): YamlNode {
    if (this.text[state.position] === '-' && /[,\]}]/.test(this.text[state.position + 1] ?? '')) {
      return new YamlNode('-', node.from, ++state.position);
    }
    node.text = '';
    node.isEmpty = state.tag === null && state.anchor === null;
    return node;
  }

  private fillScalar(node: YamlNode, text: string, isPlain: boolean): void {
    node.text = text;
    node.weight = text.length;
    node.value = isPlain ? plainScalar(text) : text;
    if (!isPlain) return;
    if (text === '=') throw new Fault('a bare "=" must be put in quotes');
    node.isMergeKey = text === '<<';
    if (MISPLACED_SPACE.test(text)) this.warn(node, `${NO_BREAK_SPACE} is part of this unquoted text`, RETYPE_IT);
    const doubt = isNumeric(node.value) && doubtAboutNumber(text);
    if (doubt) this.warn(node, doubt, QUOTE_IT);
  }

  private fillList(list: YamlNode, entries: readonly unknown[], first: number): void {
    const items: Value[] = [];
    let next = first;
    for (const entry of entries) {
      let node = entry;
      if (node instanceof YamlNode) next++;
      else if (node !== null) {
        // In brackets, `key: value` is a map of its own.
        const key = this.nodes[next];
        if (!key || key.isEmpty) throw new Fault('a key is missing');
        const pair = new YamlNode(null, key.from, key.end);
        const start = next;
        next += this.hasValue(key) ? 2 : 1;
        this.fillMap(pair, start, next);
        node = pair;
      }
      if (node instanceof YamlNode) this.adopt(list, items.length, node);
      items.push(node instanceof YamlNode ? node.value : null);
    }
    list.value = items;
  }

  private hasValue(key: YamlNode): boolean {
    return this.text[key.end] === ':' || this.text[skipBlanks(this.text, key.end)] === ':';
  }

  private fillMap(parent: YamlNode, first: number, end: number): void {
    const map: ValueMap = new Map();
    let merged: YamlNode[] | undefined;
    for (let next = first; next < end; ) {
      const key = this.nodes[next++] as YamlNode;
      const valueNode = next < end && this.hasValue(key) ? this.nodes[next++] : undefined;
      if (key.isEmpty && !valueNode) continue;
      const node = valueNode ?? new YamlNode(null, key.from, key.end);
      if (key.isMergeKey) {
        merged ??= [];
        merged.push(node);
        continue;
      }
      const name = this.nameOf(key);
      const { size } = map;
      if (map.set(name, node.value).size === size) this.warn(key, ...duplicateKey(name));
      parent.weight += name.length;
      this.adopt(parent, name, node, key);
    }
    parent.value = merged ? this.merge(parent, merged, map) : map;
  }

  private nameOf(key: YamlNode): string {
    const { value, text } = key;
    if (typeof value === 'string') return value;
    if (Array.isArray(value) || isMap(value)) throw new Fault('a key may not be a list or a map');
    if (typeof value === 'boolean' && text?.toLowerCase() !== String(value)) {
      this.warn(key, `YAML reads this key as "${value}"`, QUOTE_IT);
    }
    return keyText(value);
  }

  private merge(parent: YamlNode, sources: readonly YamlNode[], own: ValueMap): ValueMap {
    const map: ValueMap = new Map();
    for (const source of sources) {
      this.grow(parent, source.weight, source.height);
      for (const base of Array.isArray(source.value) ? source.value.toReversed() : [source.value]) {
        if (!isMap(base)) throw new Fault('"<<" takes a map or a list of maps');
        for (const [key, member] of base) map.set(key, member);
      }
      if (!source.members) continue;
      const trees = isMap(source.value) ? [source] : Array.from(source.members.values(), ({ node }) => node);
      parent.members ??= new Map();
      for (const [key, member] of trees.flatMap((tree) => [...(tree.members ?? [])])) {
        if (!parent.members.has(key)) parent.members.set(key, member);
      }
    }
    for (const [key, member] of own) map.set(key, member);
    return map;
  }

  private adopt(parent: YamlNode, step: string | number, node: YamlNode, key?: YamlNode): void {
    this.grow(parent, node.weight + limits.memberWeight, node.height + 1);
    if (!this.options.keepTree) return;
    parent.members ??= new Map();
    parent.members.set(step, { key, node });
  }

  private grow(parent: YamlNode, weight: number, height: number): void {
    parent.weight += weight;
    parent.height = Math.max(parent.height, height);
    if (parent.height > limits.nesting) throw new Fault(`nesting passes the limit of ${limits.nesting} levels`);
    // Without aliases, a member takes at least two characters.
    if (parent.weight > limits.aliasWeight + (parent.end - parent.from) * (limits.memberWeight / 2)) {
      throw new Fault('aliases expand past the limit on the size of a document');
    }
  }

  private applyTag(node: YamlNode, tag: string): void {
    const call = SHORT_CALL.exec(tag)?.[1];
    if (call !== undefined) {
      this.firstShortCall ??= skipBlanks(this.text, node.from);
      const name = call === 'Ref' || call === 'Condition' ? call : `Fn::${call}`;
      const argument = new YamlNode(null, node.from, node.end);
      this.copy(argument, node);
      node.value = new Map([[name, node.text ?? node.value]]);
      node.text = node.members = undefined;
      this.adopt(node, name, argument);
      return;
    }
    const name = tag.startsWith(STANDARD_TAG) ? tag.slice(STANDARD_TAG.length) : '';
    const read = scalarTags.get(name);
    if (read && node.text !== undefined) node.value = read(node.text);
    else if (!(name === 'map' && isMap(node.value)) && !(name === 'seq' && Array.isArray(node.value))) {
      throw new Fault('this tag is unknown, or does not suit its value; put text that starts with "!" in quotes');
    }
  }

  private warn(node: YamlNode, message: string, suggestion: string): void {
    this.options.warn?.(skipBlanks(this.text, node.from), message, suggestion);
  }
}

export const duplicateKey = (key: string): [message: string, suggestion: string] => [
  `The key ${quote(key)} is given twice, and only its last value counts`,
  'Remove or rename one of them.',
];

/** Reads one document, which must not start with a byte order mark. Throws a `YamlError`. */
export function parseYaml(text: string, options: YamlOptions = {}): YamlNode {
  const builder = new Builder(text, options);
  const listener = (event: EventType, state: State): void => builder.listen(event, state as ParserState);
  // js-yaml counts the attempt to read a scalar as a key as one more level.
  const settings = { schema: ANY_TAG, json: true, listener, maxDepth: limits.nesting + 3 };
  try {
    load(text, settings);
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const reason = error.reason
      .replace(/^unidentified alias.*/s, 'this alias has no anchor; put text that starts with "*" in quotes')
      .replace(/^nesting exceeded.*/, `nesting passes the limit of ${limits.nesting} levels`);
    const offset = error.mark?.position ?? skipBlanks(text, builder.root.from);
    // A line that a no-break space has spoilt often shows only when the next one is read.
    const [before, after] = [text.slice(0, offset).split('\n').slice(-2), text.slice(offset).split('\n', 1)];
    const isSuspect = /(^|[:,[{-]) *\u00a0/m.test(before.join('\n') + after[0]);
    throw new YamlError(isSuspect ? `${reason}. ${NO_BREAK_SPACE} is on this line or the one before` : reason, offset);
  }
  const { root, firstShortCall } = builder;
  const { value } = root;
  const isCfn = isMap(value) && (value.has('AWSTemplateFormatVersion') || value.has('HeatTemplateFormatVersion'));
  if (firstShortCall !== undefined && !isCfn) {
    throw new YamlError('tags such as !Ref belong only in CloudFormation-style templates', firstShortCall);
  }
  return root;
}
