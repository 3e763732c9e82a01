// The names that a template declares and uses, and what each one means.
import type { Path } from '../template/index.js';
import { definitionAt, isInCondition, roleAt, type SymbolKind, sectionOf } from './roles.js';
import { throughBranches } from './schemas.js';
import type { Source } from './source.js';
import { type Leaf, type Span, spanOf } from './tree.js';
import { memberOf, type Types } from './types.js';

const KINDS: readonly SymbolKind[] = ['parameter', 'resource', 'condition', 'output', 'mapping'];

export interface Mention extends Span {
  readonly leaf: Leaf;
  readonly kind: SymbolKind;
  readonly name: string;
  /** Set where the name belongs to the type of this definition: a property, an attribute or a nested resource. */
  readonly definition?: Path;
}

/** A name, in the template that declares it. */
export interface Declared {
  readonly source: Source;
  readonly kind: SymbolKind;
  readonly name: string;
}

function keyMentions(source: Source, leaf: Leaf): Mention[] {
  const { path, text: name } = leaf;
  const kind = path.length === 2 && KINDS.find((each) => sectionOf(source, each) === path[0]);
  if (kind) return [{ ...spanOf(source.text, leaf.node), leaf, kind, name }];
  const { definition, rest = [] } = definitionAt(source, throughBranches(source, path)) ?? {};
  if (rest.length !== 2 || rest[0] !== source.words.properties) return [];
  return [{ ...spanOf(source.text, leaf.node), leaf, kind: 'parameter', name, definition }];
}

function valueMentions(source: Source, leaf: Leaf): Mention[] {
  const role = roleAt(source, leaf.path);
  if (!role || role.kind === 'file' || role.kind === 'type') return [];
  const span = spanOf(source.text, leaf.node);
  const { resources } = source.words;
  const part = (kind: SymbolKind, name: string, start: number, definition?: Path): Mention => {
    return { start, end: start + name.length, leaf, kind, name, definition };
  };
  const referred = (name: string): SymbolKind =>
    source.has(resources, name) && !isInCondition(source, leaf.path) ? 'resource' : 'parameter';
  const dotted = (text: string, start: number): Mention[] => {
    const [name = ''] = text.split('.');
    const attribute = part('output', text.slice(name.length + 1), start + name.length + 1, [resources, name]);
    return [part('resource', name, start), ...(text === name ? [] : [attribute])];
  };
  switch (role.kind) {
    case 'ref':
      return [{ ...span, leaf, kind: referred(leaf.text), name: leaf.text }];
    case 'dotted':
      return dotted(leaf.text, span.start);
    case 'substitution':
      return Array.from(source.text.slice(span.start, span.end).matchAll(/\$\{(?!!)([^{}]*)\}/g)).flatMap(
        ({ 1: written = '', index }) => {
          const name = written.trim();
          const start = span.start + index + '${'.length + written.indexOf(name);
          if (role.variables.includes(name)) return [];
          return name.includes('.') ? dotted(name, start) : [part(referred(name), name, start)];
        },
      );
    case 'attribute': {
      const { definition } = role;
      const [, prefix = '', inner = ''] = /^(resource\.)([^.]+)/.exec(leaf.text) ?? [];
      if (!prefix) return [{ ...span, leaf, kind: 'output', name: leaf.text, definition }];
      const start = span.start + prefix.length;
      if (!memberOf(source, definition)) return [part('resource', inner, start, definition)];
      const [name = ''] = leaf.text.slice(prefix.length + inner.length + 1).split('.');
      return name ? [part('output', name, start + inner.length + 1, memberOf(source, definition))] : [];
    }
    default:
      return [{ ...span, leaf, kind: role.kind, name: leaf.text }];
  }
}

export function mentionsOf(source: Source, leaves = source.leaves): Mention[] {
  if (!source.version) return [];
  return leaves.flatMap((leaf) => (leaf.isKey ? keyMentions : valueMentions)(source, leaf));
}

const covers = ({ start, end }: Span, offset: number): boolean => start <= offset && offset <= end;

export function leavesAt(source: Source, offset: number): Leaf[] {
  return source.leaves.filter(({ node }) => node.from <= offset && covers(spanOf(source.text, node), offset));
}

export function mentionAt(source: Source, offset: number): Mention | undefined {
  return mentionsOf(source, leavesAt(source, offset)).find((mention) => covers(mention, offset));
}

/** The definition whose type has this attribute. A group passes on to its members those that it lacks. */
export function ownerOfAttribute(source: Source, types: Types, definition: Path, name: string): Path {
  const member = memberOf(source, definition);
  const isOwn = Object.hasOwn(types.of(definition)?.known.handlers.attributes ?? {}, name);
  return member && !isOwn ? ownerOfAttribute(source, types, member, name) : definition;
}

export function declarationOf(source: Source, types: Types, { kind, name, definition }: Mention): Declared | undefined {
  const owner = definition && kind === 'output' ? ownerOfAttribute(source, types, definition, name) : definition;
  const holder = owner ? types.of(owner)?.source : source;
  return holder?.has(sectionOf(holder, kind), name) ? { source: holder, kind, name } : undefined;
}
