// A file, parsed again to find where things are written in it.
import type { Place } from '../diagnostics/diagnostic.js';
import { Lines, withoutByteOrderMark } from '../diagnostics/lines.js';
import { limits } from '../limits.js';
import { isTruthy, pythonText } from '../values/python.js';
import { isMap, type Value } from '../values/value.js';
import { parseDocument } from './document.js';
import { parseYaml, skipBlanks, YamlError, type YamlNode } from './yaml.js';

const MENTIONS_SECRETS = /hidden|NoEcho|encrypted_param_names/;
const READS_A_VALUE = ['get_param', 'get_attr', 'get_file', 'Ref', 'Fn::GetAtt'];

const memberOf = (value: Value | undefined, ...keys: string[]): Value =>
  keys.map((key) => (isMap(value) ? value.get(key) : undefined)).find((member) => member !== undefined) ?? null;

function parse(text: string): YamlNode | null {
  try {
    // JSON is YAML too, as far as positions go.
    return text.length > limits.fileBytes ? null : parseYaml(text, { keepTree: true });
  } catch (error) {
    if (error instanceof YamlError) return null;
    throw error;
  }
}

export class SourceFile {
  private readonly text: string;
  private parsed?: YamlNode | null;
  private indexed?: Lines;
  private secretLines?: Set<number>;

  constructor(text: string) {
    this.text = withoutByteOrderMark(text);
  }

  private get root(): YamlNode | null {
    if (this.parsed === undefined) this.parsed = parse(this.text);
    return this.parsed;
  }

  private get lines(): Lines {
    this.indexed ??= new Lines(this.text);
    return this.indexed;
  }

  /** A path that goes past what is written leads to its deepest part that is. */
  positionOf({ path, atKey, position }: Place): { line: number; column: number } {
    if (position) return position;
    let node = this.root;
    if (!node) return { line: 1, column: 1 };
    let key: YamlNode | undefined;
    let isWhole = true;
    for (const step of path) {
      const member: { key?: YamlNode; node: YamlNode } | undefined = node.members?.get(step);
      isWhole = member !== undefined;
      if (!member) break;
      ({ key, node } = member);
    }
    const pointsAtKey = node.isEmpty || (isWhole ? atKey : node.members !== undefined);
    return this.lines.positionOf(skipBlanks(this.text, (pointsAtKey ? (key ?? node) : node).from));
  }

  /** The parameters that this file declares hidden, or asks to have encrypted. */
  hiddenNames(): string[] {
    if (!MENTIONS_SECRETS.test(this.text)) return [];
    const document = this.parsed?.value ?? parseDocument(this.text, '', () => {});
    const parameters = memberOf(document, 'parameters', 'Parameters');
    const encrypted = memberOf(document, 'encrypted_param_names');
    const hidden = [...(isMap(parameters) ? parameters : [])].filter(([, definition]) =>
      isTruthy(memberOf(definition, 'hidden', 'NoEcho')),
    );
    return [...hidden.map(([name]) => name), ...(Array.isArray(encrypted) ? encrypted.map(pythonText) : [])];
  }

  /** The text of a line, unless it may show the value of one of the hidden parameters. */
  discreetLine(line: number, hidden: ReadonlySet<string>): string | undefined {
    const text = this.lines.textOf(line);
    if (hidden.size === 0 && !MENTIONS_SECRETS.test(this.text)) return text;
    if (this.root) {
      this.secretLines ??= this.findSecretLines(this.root, hidden);
      return this.secretLines.has(line) ? undefined : text;
    }
    // In a file that cannot be parsed, only a line that starts with a harmless key is safe.
    const keys = Array.from(text.matchAll(/([\w-]+)["']?\s*:/g), ([, key = '']) => key);
    const isHarmless = keys.length > 0 && !keys.some((key) => hidden.has(key) || /^default$/i.test(key));
    return isHarmless ? text : undefined;
  }

  private findSecretLines(root: YamlNode, hidden: ReadonlySet<string>): Set<number> {
    const lines = new Set<number>();
    const seen = new Set<unknown>();
    const secretTexts = new Set<string>();
    const scalars: YamlNode[] = [];
    const cover = (node: YamlNode): void => {
      if (node.isEmpty) return;
      const start = skipBlanks(this.text, node.from);
      const end = start + this.text.slice(start, node.end).trimEnd().length;
      for (let { line } = this.lines.positionOf(start); line <= this.lines.positionOf(end).line; line++)
        lines.add(line);
    };
    const hide = (node: YamlNode | undefined): void => {
      if (!node) return;
      cover(node);
      if (node.text) secretTexts.add(node.text);
      for (const member of node.members?.values() ?? []) hide(member.node);
    };
    const visit = (node: YamlNode): void => {
      if (node.text && this.text[skipBlanks(this.text, node.from)] === '&') scalars.push(node);
      if (!node.members || seen.has(node.members)) return;
      seen.add(node.members);
      for (const [key, { node: member }] of node.members) {
        if (hidden.has(String(key))) {
          const has = (...keys: string[]): boolean => keys.some((key) => member.members?.has(key));
          const isDefinition = has('type', 'Type') && has('hidden', 'NoEcho', 'default', 'Default', 'description');
          if (isDefinition) hide((member.members?.get('default') ?? member.members?.get('Default'))?.node);
          else if (!has(...READS_A_VALUE)) hide(member);
        }
        visit(member);
      }
    };
    visit(root);
    // An alias may have brought the value from an anchor elsewhere.
    for (const node of scalars) if (secretTexts.has(node.text ?? '')) cover(node);
    return lines;
  }
}
