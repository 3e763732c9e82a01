// What hover and completion say of things, in Markdown.
import type { KnownType } from '../registry/catalog.js';
import { describeConstraint } from '../registry/type-reference.js';
import { type PropertySchema, stringifyJson, toPlain } from '../template/index.js';
import { escapeMarkdown, inlineCode } from '../template/syntax/markdown.js';
import type { Declared } from './mentions.js';
import { sectionOf } from './roles.js';

type Part = string | false | undefined;

function card(name: string, facts: readonly Part[], ...paragraphs: Part[]): string {
  const known = escapeMarkdown(facts.filter(Boolean).join('; '));
  const prose = paragraphs.flatMap((paragraph) => (paragraph ? [escapeMarkdown(paragraph.trim())] : []));
  return [`${inlineCode(name)}${known && ` (${known})`}`, ...prose].join('\n\n');
}

export const describeFunction = (name: string, description: string): string => card(name, ['function'], description);

export function describeType({ handlers: { type, description, deprecated }, schemas }: KnownType): string {
  const required = Object.keys(schemas).filter((name) => schemas[name]?.required);
  const needs = required.length > 0 && `Required properties: ${required.join(', ')}.`;
  return card(type, [], description, needs, deprecated && `Deprecated: ${deprecated}`);
}

/** `tellsChange` is for a built-in type's own properties. What a change does in a template depends on its resources. */
export function describeProperty(name: string, schema: PropertySchema, tellsChange = false): string {
  const { kind, required, idOf, constraints, immutable, updatable, replacedBy } = schema;
  const facts = [
    kind !== 'any' && kind,
    required && 'required',
    schema.default !== undefined && `default ${stringifyJson(toPlain(schema.default))}`,
    idOf && `name or id of a ${idOf}`,
    ...constraints.map(describeConstraint),
  ];
  const change = immutable
    ? 'It cannot change.'
    : updatable
      ? 'It updates in place.'
      : 'A change replaces the resource.';
  const advice = schema.deprecated ?? (replacedBy && `Use ${replacedBy}.`);
  return card(name, facts, schema.description, tellsChange && !replacedBy && change, advice && `Deprecated: ${advice}`);
}

export function describeAttribute(name: string, { handlers: { attributes = {} } }: KnownType): string | undefined {
  const attribute = Object.hasOwn(attributes, name) ? attributes[name] : undefined;
  return attribute && card(name, ['attribute', attribute.kind], attribute.description);
}

export function describeDeclared({ source, kind, name }: Declared): string {
  const member = (...keys: string[]): string | undefined =>
    keys.map((key) => source.textAt(sectionOf(source, kind), name, key)).find(Boolean);
  const fallback = member('hidden', 'NoEcho') ? undefined : member('default', 'Default');
  const facts = [kind, member(source.words.type), fallback && `default ${fallback}`];
  return card(name, facts, member(source.words.description));
}
