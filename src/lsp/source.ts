// One text of one file, parsed when first asked.
import type { Position, Range } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { isProgram } from '../loader/input.js';
import { withoutByteOrderMark } from '../template/diagnostics/lines.js';
import { findVersion, type Version, versions } from '../template/expressions/versions.js';
import { limits, type Path } from '../template/index.js';
import { CFN_WORDS, HOT_WORDS, VERSION_KEYS, type Words } from '../template/read/template.js';
import type { YamlNode } from '../template/syntax/yaml.js';
import { recover } from './recover.js';
import { keysAt, type Leaf, leavesOf, nodeAt, type Span, spanOf } from './tree.js';

/** `parameters` alone would not tell an environment from the files of many other programs. */
const ENVIRONMENT_KEYS = ['resource_registry', 'parameter_defaults', 'parameter_merge_strategies', 'event_sinks'];

export class Source {
  /** Without a byte order mark. Offsets count in this. */
  readonly text: string;
  private readonly document: TextDocument;
  private readonly markLength: number;
  private parsed?: { readonly root?: YamlNode };
  private listed?: Leaf[];
  private recognised?: { readonly version?: Version; readonly isEnvironment: boolean };

  constructor(
    readonly file: string,
    readonly uri: string,
    readonly written: string,
    root?: YamlNode,
  ) {
    this.text = withoutByteOrderMark(written);
    this.markLength = written.length - this.text.length;
    this.document = TextDocument.create(uri, 'yaml', 0, written);
    if (root) this.parsed = { root };
  }

  get root(): YamlNode | undefined {
    this.parsed ??= { root: this.text.length > limits.fileBytes ? undefined : recover(this.text) };
    return this.parsed.root;
  }

  get leaves(): readonly Leaf[] {
    this.listed ??= leavesOf(this.root);
    return this.listed;
  }

  /** Absent unless this is a template. The newest stands in for one that is misspelt. */
  get version(): Version | undefined {
    return this.recognise().version;
  }

  get isEnvironment(): boolean {
    return this.recognise().isEnvironment;
  }

  get words(): Words {
    return this.version?.format === 'cfn' ? CFN_WORDS : HOT_WORDS;
  }

  textAt(...path: Path): string | undefined {
    return nodeAt(this.root, path)?.text || undefined;
  }

  keysAt(...path: Path): string[] {
    return keysAt(this.root, path);
  }

  has(...path: Path): boolean {
    return nodeAt(this.root, path) !== undefined;
  }

  keySpan(...path: Path): Span | undefined {
    const key = nodeAt(this.root, path.slice(0, -1))?.members?.get(path.at(-1) ?? '')?.key;
    return key && spanOf(this.text, key);
  }

  offsetAt(position: Position): number {
    return Math.max(0, this.document.offsetAt(position) - this.markLength);
  }

  rangeOf({ start, end }: Span): Range {
    const { document, markLength } = this;
    return { start: document.positionAt(start + markLength), end: document.positionAt(end + markLength) };
  }

  private recognise(): { readonly version?: Version; readonly isEnvironment: boolean } {
    if (this.recognised) return this.recognised;
    const key = VERSION_KEYS.find((each) => this.hasAtTop(each));
    const version = key && (findVersion(key, this.textAt(key) ?? '') ?? versions.findLast((each) => each.key === key));
    this.recognised = version
      ? { version, isEnvironment: false }
      : { isEnvironment: ENVIRONMENT_KEYS.some((each) => this.hasAtTop(each)) };
    return this.recognised;
  }

  private hasAtTop(key: string): boolean {
    if (isProgram(this.file) || !this.text.includes(key)) return false;
    const isFlow = this.text.trimStart().startsWith('{');
    const looksSo = new RegExp(`${isFlow ? '' : '^'}["']?${key}["']?[ \\t]*:`, 'm');
    // Recovery may have passed over the very line.
    return this.has(key) || ((!isFlow || !this.root) && looksSo.test(this.text));
  }
}
