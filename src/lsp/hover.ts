import type { Hover } from 'vscode-languageserver';
import { describeAttribute, describeDeclared, describeFunction, describeProperty, describeType } from './describe.js';
import { declarationOf, leavesAt, type Mention, mentionAt, ownerOfAttribute } from './mentions.js';
import { callAt, definitionAt, roleAt } from './roles.js';
import { schemaAt } from './schemas.js';
import type { Source } from './source.js';
import { type Leaf, spanOf } from './tree.js';
import type { Types } from './types.js';

function aboutMention(source: Source, types: Types, mention: Mention): string | undefined {
  const { kind, name, definition } = mention;
  if (definition && kind === 'parameter') return undefined;
  const declared = declarationOf(source, types, mention);
  if (declared || !definition) return declared && describeDeclared(declared);
  const owner = types.of(ownerOfAttribute(source, types, definition, name));
  return owner && describeAttribute(name, owner.known);
}

function aboutKey(source: Source, types: Types, { path, text }: Leaf): string | undefined {
  const called =
    callAt(source, path) && (source.version?.functions.get(text) ?? source.version?.conditionFunctions.get(text));
  if (called && 'description' in called) return describeFunction(text, called.description);
  const schema = schemaAt(source, types, path);
  const { definition = [], rest = [] } = definitionAt(source, path) ?? {};
  const isProperty = rest.length === 2 && rest[0] === source.words.properties;
  return schema && describeProperty(text, schema, isProperty && !types.of(definition)?.source);
}

function aboutValue(source: Source, types: Types, { path, text }: Leaf): string | undefined {
  const role = roleAt(source, path);
  if (role?.kind !== 'type') return undefined;
  const resolved = role.definition ? types.of(role.definition) : types.named(text);
  return resolved && describeType(resolved.known);
}

export function hover(source: Source, types: Types, offset: number): Hover | undefined {
  const [leaf] = leavesAt(source, offset);
  if (!leaf) return undefined;
  const mention = mentionAt(source, offset);
  const named = mention && aboutMention(source, types, mention);
  const value = named ?? (leaf.isKey ? aboutKey : aboutValue)(source, types, leaf);
  const span = mention && named ? mention : spanOf(source.text, leaf.node);
  return value ? { contents: { kind: 'markdown', value }, range: source.rangeOf(span) } : undefined;
}
