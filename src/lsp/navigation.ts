// Go to definition, and find references.
import type { Location } from 'vscode-languageserver';
import { type Declared, declarationOf, leavesAt, type Mention, mentionAt, mentionsOf } from './mentions.js';
import { roleAt, sectionOf } from './roles.js';
import { Source } from './source.js';
import type { Span } from './tree.js';
import { type Project, Types } from './types.js';
import { fileNamed } from './workspace.js';

const TOP: Span = { start: 0, end: 0 };

const locationOf = (source: Source, span = TOP): Location => ({ uri: source.uri, range: source.rangeOf(span) });

const declarationSpan = ({ source, kind, name }: Declared): Span | undefined =>
  source.keySpan(sectionOf(source, kind), name);

export function declaredAt(source: Source, types: Types, offset: number): Declared | undefined {
  const mention = mentionAt(source, offset);
  return mention && declarationOf(source, types, mention);
}

export function definition(source: Source, types: Types, offset: number): Location | undefined {
  const declared = declaredAt(source, types, offset);
  if (declared) return locationOf(declared.source, declarationSpan(declared));
  const leaf = leavesAt(source, offset).find(({ isKey }) => !isKey);
  const role = leaf && roleAt(source, leaf.path);
  if (!leaf || (role?.kind !== 'file' && role?.kind !== 'type')) return undefined;
  const provider = role.kind === 'type' && role.definition && types.of(role.definition)?.source;
  const file = provider || types.project.workspace.find(fileNamed(leaf.text, source.file));
  return file && locationOf(file);
}

/** Every mention of a name, its declaration included, in its own template and in those that use that template. */
export function usesOf(project: Project, declared: Declared): Map<Source, Mention[]> {
  const { workspace } = project;
  const { source: home, kind, name } = declared;
  const isShared = kind !== 'condition' && kind !== 'mapping';
  const others = (isShared ? workspace.documentsAround(home.file) : []).filter((file) => file !== home.file);
  const uses = new Map<Source, Mention[]>();
  for (const each of [home, ...others]) {
    const source = each instanceof Source ? each : workspace.find(each);
    if (!source || (source !== home && !source.text.includes(name))) continue;
    const namesakes = mentionsOf(source).filter(
      (mention) => mention.kind === kind && mention.name === name && (source === home || mention.definition),
    );
    if (namesakes.length === 0) continue;
    const types = new Types(project, source);
    const mentions = namesakes.filter((mention) => declarationOf(source, types, mention)?.source.file === home.file);
    if (mentions.length > 0) uses.set(source, mentions);
  }
  return uses;
}

/** An alias or a merge shows one place at several paths. */
export const distinct = (spans: readonly Span[]): Span[] =>
  [...new Map(spans.map((span) => [span.start, span])).values()].sort((a, b) => a.start - b.start);

export function references(source: Source, types: Types, offset: number, withDeclaration: boolean): Location[] {
  const declared = declaredAt(source, types, offset);
  if (!declared) return [];
  const start = withDeclaration ? undefined : declarationSpan(declared)?.start;
  return [...usesOf(types.project, declared)].flatMap(([user, mentions]) =>
    distinct(mentions)
      .filter((span) => user !== declared.source || span.start !== start)
      .map((span) => locationOf(user, span)),
  );
}
