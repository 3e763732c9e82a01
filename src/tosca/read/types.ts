// Names to types. A type is read when it is first used, so a flaw in one that nothing uses stops nothing.
import { suggest } from '../../template/index.js';
import { byName, type Doc, type Source } from './doc.js';
import type { KINDS } from './library.js';
import { NORMATIVE } from './normative.js';
import { SCALAR_UNITS } from './units.js';

export type Kind = (typeof KINDS)[number];

const PREFIX = /^tosca(:|\.(nodes|relationships|capabilities|datatypes|artifacts|interfaces|groups|policies)\.)/;
const PRIMITIVES = 'string integer float boolean timestamp version range list map bytes scalar null nil any'.split(' ');
const NODE_KEYS = 'derived_from version properties attributes requirements capabilities interfaces artifacts'.split(
  ' ',
);
/** The types of SOL001 that play the part of a type of the Simple Profile. */
const NFV_COUNTERPARTS = new Map([
  ['Abstract.Compute', 'nfv.Vdu.Compute'],
  ['Storage.BlockStorage', 'nfv.Vdu.VirtualBlockStorage'],
  ['network.Network', 'nfv.VnfVirtualLink'],
  ['network.Port', 'nfv.VduCp'],
  ['network.BindsTo', 'nfv.VirtualBindsTo'],
  ['network.LinksTo', 'nfv.VirtualLinksTo'],
  ['AttachesTo', 'nfv.AttachesTo'],
]);
const MAX_ANCESTORS = 100;

export function primitiveOf(name: string): string | undefined {
  if (name === 'int') return 'integer';
  return PRIMITIVES.includes(name) || SCALAR_UNITS.has(name) ? name : undefined;
}

export class Type {
  /** Itself first. */
  readonly chain: readonly Type[];
  /** Its name in the Simple Profile, also where a file carries its own copy of that. */
  readonly normativeName: string | undefined;
  private readonly sections = new Map<string, Map<string, Doc[]>>();

  constructor(
    readonly name: string,
    readonly doc: Doc,
    parent: Type | undefined,
  ) {
    this.chain = [this, ...(parent?.chain ?? [])];
    this.normativeName = doc.source === NORMATIVE || PREFIX.test(name) ? name.replace(PREFIX, '') : undefined;
  }

  get docs(): Doc[] {
    return this.chain.map(({ doc }) => doc);
  }

  /** Whether it derives from the normative type of this name. */
  is(name: string): boolean {
    return this.chain.some(({ normativeName }) => normativeName === name);
  }

  /** Whether it derives from the normative type of this name, or from that type's counterpart in SOL001. */
  actsAs(name: string): boolean {
    return this.is(name) || this.is(NFV_COUNTERPARTS.get(name) ?? name);
  }

  derivesFrom(other: Type): boolean {
    return this.chain.includes(other) || (other.normativeName !== undefined && this.is(other.normativeName));
  }

  /** What it and its ancestors define in a section, such as `properties`. */
  definitions(section: string): Map<string, Doc[]> {
    const found = this.sections.get(section) ?? byName(this.docs.flatMap((doc) => doc.get(section).named()));
    this.sections.set(section, found);
    return found;
  }
}

function definedIn(source: Source, kind: Kind, name: string, seen = new Set<string>()): Doc | undefined {
  const visit = `${source.name}\n${name}`;
  if (seen.has(visit)) return undefined;
  seen.add(visit);
  const section = source.root.get(`${kind}_types`);
  if (source === NORMATIVE) {
    const short = name.replace(PREFIX, '');
    const names = section.entries().map(([each]) => each);
    const full = names.includes(short) ? short : names.find((each) => each.endsWith(`.${short}`));
    return full === undefined ? undefined : section.get(full);
  }
  if (section.get(name).value !== undefined) return section.get(name);
  for (const { prefix, source: imported } of source.imports) {
    const hasPrefix = prefix !== undefined && [':', '.'].some((mark) => name.startsWith(prefix + mark));
    if (prefix !== undefined && !hasPrefix) continue;
    const found = definedIn(imported, kind, hasPrefix ? name.slice(prefix.length + 1) : name, seen);
    if (found) return found;
  }
  return undefined;
}

export class Types {
  private readonly read = new Map<string, Type>();
  private readonly found = new Map<string, Type | undefined>();

  /** `sources` has the main file first. */
  constructor(private readonly sources: readonly Source[]) {}

  normative(kind: Kind, name: string): Type {
    return this.build(kind, NORMATIVE.root.get(`${kind}_types`).get(name), 0);
  }

  find(kind: Kind, name: Doc, depth = 0): Type | undefined {
    const key = [name.source.name, kind, name.text()].join('\n');
    if (this.found.has(key)) return this.found.get(key);
    // Before 2.0, an imported file may lean on what the main file brings in.
    const visible = [name.source, NORMATIVE, ...(name.source.isVersion2 ? [] : this.sources.slice(0, 1))];
    const doc =
      visible.map((source) => definedIn(source, kind, name.text())).find(Boolean) ??
      // Older tools let a capability's type stand among those of nodes.
      (kind === 'capability' && name.text().includes('.capabilities.')
        ? definedIn(name.source, 'node', name.text())
        : undefined);
    const type = doc && this.build(kind, doc, depth);
    this.found.set(key, type);
    return type;
  }

  require(kind: Kind, name: Doc, depth = 0): Type {
    const type = this.find(kind, name, depth);
    if (type) return type;
    const known = [...this.sources, NORMATIVE].flatMap(({ root }) => root.get(`${kind}_types`).entries());
    const names = known.flatMap(([each, doc]) =>
      doc.source === NORMATIVE ? [(PREFIX.exec(name.text())?.[0] ?? '') + each] : [each],
    );
    return name.fail(`The ${kind} type "${name.text()}" is not known`, suggest(name.text(), names));
  }

  private build(kind: Kind, doc: Doc, depth: number): Type {
    const name = String(doc.path.at(-1));
    const key = [doc.source.name, kind, name].join('\n');
    const known = this.read.get(key);
    if (known) return known;
    if (kind === 'node') doc.only(...NODE_KEYS);
    const base = doc.get('derived_from');
    if (depth > MAX_ANCESTORS) base.fail(`"${name}" derives from itself, or from more than ${MAX_ANCESTORS} types`);
    const isRoot = !base.isSet || (kind === 'data' && primitiveOf(base.text()) !== undefined);
    const hasImplicitRoot = isRoot && ['node', 'relationship'].includes(kind) && doc.source !== NORMATIVE;
    const root = hasImplicitRoot && !doc.source.isVersion2 ? this.normative(kind, 'Root') : undefined;
    const type = new Type(name, doc, isRoot ? root : this.require(kind, base, depth + 1));
    this.read.set(key, type);
    return type;
  }
}
