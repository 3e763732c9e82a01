import path from 'node:path';
import { type CompletionItem, CompletionItemTag, CompletionItemKind as Kind } from 'vscode-languageserver';
import { type Path, type PropertySchema, pythonText } from '../template/index.js';
import { cursorAt, isMark } from './cursor.js';
import { describeAttribute, describeDeclared, describeFunction, describeProperty, describeType } from './describe.js';
import { HOT } from './grammar.js';
import { isExpression, isInCondition, type Role, roleAt, type SymbolKind, sectionOf } from './roles.js';
import { schemaAt } from './schemas.js';
import type { Source } from './source.js';
import { memberOf, Types } from './types.js';

const PSEUDO_PARAMETERS = {
  hot: ['OS::stack_name', 'OS::stack_id', 'OS::project_id'],
  cfn: ['AWS::StackName', 'AWS::StackId', 'AWS::Region'],
};

/** Offers are sorted by rank, and then by label. */
function offer(label: string, kind: Kind, about?: string, rank = 1): CompletionItem {
  return { label, kind, sortText: `${rank}${label}`, documentation: about && { kind: 'markdown', value: about } };
}

function declaredNames(source: Source, kind: SymbolKind, at: Path): CompletionItem[] {
  const section = sectionOf(source, kind);
  const names = source.keysAt(section).filter((name) => at[0] !== section || at[1] !== name);
  const pseudo = kind === 'parameter' && at[0] !== 'parameter_groups' ? source.version?.format : undefined;
  return [
    ...names.map((name) => offer(name, Kind.Variable, describeDeclared({ source, kind, name }))),
    ...(pseudo ? PSEUDO_PARAMETERS[pseudo] : []).map((name) => offer(name, Kind.Constant, undefined, 2)),
  ];
}

function typeNames(source: Source, types: Types): CompletionItem[] {
  const { builtins, workspace } = types.project;
  const templates = workspace
    .documentsIn(path.dirname(source.file))
    .filter((file) => file !== source.file && workspace.find(file)?.version);
  return [
    ...Array.from(
      builtins,
      ([name, known]): CompletionItem => ({
        ...offer(name, Kind.Class, describeType(known)),
        tags: known.handlers.deprecated ? [CompletionItemTag.Deprecated] : [],
      }),
    ),
    ...types.registered.filter((name) => !builtins.has(name)).map((name) => offer(name, Kind.Class)),
    ...templates.map((file) => offer(path.basename(file), Kind.File)),
  ];
}

function attributeNames(source: Source, types: Types, definition: Path): CompletionItem[] {
  const known = types.of(definition)?.known;
  if (!known) return [];
  const member = known.handlers.type === 'OS::Heat::ResourceGroup' && memberOf(source, definition);
  return [
    ...Object.keys(known.handlers.attributes ?? {}).map((name) =>
      offer(name, Kind.Field, describeAttribute(name, known)),
    ),
    ...(member ? attributeNames(source, types, member) : []),
  ];
}

function forRole(source: Source, types: Types, role: Role, at: Path): CompletionItem[] {
  switch (role.kind) {
    case 'type':
      return typeNames(source, types);
    case 'attribute':
      return attributeNames(source, types, role.definition);
    case 'ref':
      return [...declaredNames(source, 'parameter', at), ...declaredNames(source, 'resource', at)];
    case 'dotted':
      return declaredNames(source, 'resource', at);
    case 'file':
    case 'substitution':
      return [];
    default:
      return declaredNames(source, role.kind, at);
  }
}

function allowedValues(schema: PropertySchema | undefined): string[] {
  if (schema?.kind === 'boolean') return ['true', 'false'];
  return (schema?.constraints ?? []).flatMap((each) =>
    each.kind === 'allowed_values' ? each.values.map(pythonText) : [],
  );
}

function values(source: Source, types: Types, at: Path): CompletionItem[] {
  const role = roleAt(source, at);
  if (role) return forRole(source, types, role, at);
  return allowedValues(schemaAt(source, types, at)).map((value) => offer(value, Kind.EnumMember));
}

function functionNames(source: Source, at: Path): CompletionItem[] {
  const table = isInCondition(source, at) ? source.version?.conditionFunctions : source.version?.functions;
  return [...(table ?? [])].flatMap(([name, entry]) =>
    'description' in entry ? [offer(name, Kind.Function, describeFunction(name, entry.description), 2)] : [],
  );
}

function keys(source: Source, types: Types, at: Path): CompletionItem[] {
  if (source.isEnvironment && at.join() === 'resource_registry')
    return typeNames(source, types).filter(({ kind }) => kind === Kind.Class);
  const given = source.keysAt(...at).filter((name) => !isMark(name));
  const members = Object.entries(schemaAt(source, types, at)?.members ?? {})
    .filter(([name, { deprecated, replacedBy }]) => !given.includes(name) && !deprecated && !replacedBy)
    .map(([name, schema]) => offer(name, Kind.Property, describeProperty(name, schema), schema.required ? 0 : 1));
  return [...members, ...(given.length === 0 && isExpression(source, at) ? functionNames(source, at) : [])];
}

/** A file that is empty but for one word may be about to become a template. */
function firstLine(source: Source): CompletionItem[] {
  const [newest] = allowedValues(HOT.top.heat_template_version);
  return /^h\w*\s*$/.test(source.text) ? [offer(`heat_template_version: ${newest}`, Kind.Property)] : [];
}

export function complete(written: Source, { project }: Types, offset: number): CompletionItem[] {
  if (!written.version && !written.isEnvironment) return firstLine(written);
  const cursor = cursorAt(written, offset);
  if (!cursor) return [];
  const { source, word, value, map } = cursor;
  const types = new Types(project, source);
  const range = written.rangeOf(word);
  const colon =
    /^[ \t]*[:"']/.test(written.text.slice(word.end)) || /["']/.test(written.text[word.start - 1] ?? '') ? '' : ': ';
  const ending =
    (suffix: string) =>
    (item: CompletionItem): CompletionItem => ({
      ...item,
      textEdit: { range, newText: item.label + suffix },
    });
  return [
    ...(value ? values(source, types, value) : []).map(ending('')),
    ...(map ? keys(source, types, map) : []).map(ending(colon)),
  ];
}
