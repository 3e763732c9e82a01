// Renames a parameter, resource, condition, output or mapping, or says why it cannot do so safely.
import path from 'node:path';
import type { Range, WorkspaceEdit } from 'vscode-languageserver';
import { YamlError } from '../template/syntax/yaml.js';
import { plainScalar } from '../template/syntax/yaml-scalar.js';
import { type Declared, type Mention, mentionAt, mentionsOf } from './mentions.js';
import { declaredAt, distinct, usesOf } from './navigation.js';
import { attempt } from './recover.js';
import { type SymbolKind, sectionOf } from './roles.js';
import { Source } from './source.js';
import type { Types } from './types.js';

/** Such a name needs no quotes in any place where one is written. */
const NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_-]*$/u;

function checkName({ source, kind }: Declared, name: string): void {
  if (!NAME.test(name)) throw new Error('A new name may hold only letters, digits, "_" and "-".');
  if (typeof plainScalar(name) !== 'string') throw new Error(`YAML would not read ${name} as text.`);
  const ref = source.version?.functions.get('Ref');
  const sharesNames = ref && 'description' in ref && (kind === 'parameter' || kind === 'resource');
  const rivals: SymbolKind[] = sharesNames ? ['parameter', 'resource'] : [kind];
  const taken = rivals.find((each) => source.has(sectionOf(source, each), name));
  if (taken) throw new Error(`The ${taken} "${name}" already exists.`);
}

/** Reads the edited text again: each mention must have changed, and nothing else. */
function checkEdits(source: Source, mentions: readonly Mention[], name: string): void {
  const file = path.basename(source.file);
  if (attempt(source.text) instanceof YamlError) throw new Error(`${file} has a syntax error. Fix it first.`);
  const spans = distinct(mentions);
  const kept = [0, ...spans.map(({ end }) => end)].map((from, index) => source.text.slice(from, spans[index]?.start));
  const edited = new Source(source.file, source.uri, kept.join(name));
  const meant = new Set(mentions.map(({ leaf }) => leaf));
  const isSound =
    edited.leaves.length === source.leaves.length &&
    source.leaves.every((leaf, index) => meant.has(leaf) === (leaf.text !== edited.leaves[index]?.text)) &&
    mentionsOf(edited).length === mentionsOf(source).length;
  if (!isSound)
    throw new Error(
      `In ${file} this would change something else too: an alias shares the name, or the new one is in use.`,
    );
}

export function prepareRename(source: Source, types: Types, offset: number): Range | undefined {
  const mention = declaredAt(source, types, offset) && mentionAt(source, offset);
  return mention && source.rangeOf(mention);
}

export function rename(source: Source, types: Types, offset: number, name: string): WorkspaceEdit | undefined {
  const declared = declaredAt(source, types, offset);
  if (!declared || declared.name === name) return undefined;
  checkName(declared, name);
  const changes = Array.from(usesOf(types.project, declared), ([user, mentions]) => {
    checkEdits(user, mentions, name);
    return [user.uri, distinct(mentions).map((span) => ({ range: user.rangeOf(span), newText: name }))];
  });
  return { changes: Object.fromEntries(changes) };
}
