// What a place in a template is for, told from its path.
import type { Path } from '../template/index.js';
import type { Source } from './source.js';
import { nodeAt } from './tree.js';
import { memberOf } from './types.js';

export type SymbolKind = 'parameter' | 'resource' | 'condition' | 'output' | 'mapping';

export type Role =
  | { readonly kind: SymbolKind | 'file' }
  /** A parameter or a resource. */
  | { readonly kind: 'ref' }
  /** `Fn::GetAtt` as one text, and the text of `Fn::Sub`. */
  | { readonly kind: 'dotted' }
  | { readonly kind: 'substitution'; readonly variables: readonly string[] }
  | { readonly kind: 'attribute'; readonly definition: Path }
  | { readonly kind: 'type'; readonly definition?: Path };

export function sectionOf({ words }: Source, kind: SymbolKind): string {
  return kind === 'mapping' ? 'Mappings' : words[`${kind}s`];
}

/** Whether functions are evaluated at this path. */
export function isExpression({ words, version }: Source, [section, name, key]: Path): boolean {
  if (!version || name === undefined) return false;
  if (section === words.conditions) return true;
  if (section === words.outputs) return key === words.value || key === words.condition;
  const { properties, metadata, updatePolicy, deletionPolicy, condition } = words;
  const keys = [
    properties,
    metadata,
    updatePolicy,
    deletionPolicy,
    condition,
    'external_id',
    'lifecycle',
    'CreationPolicy',
  ];
  return section === words.resources && keys.includes(String(key));
}

/** The function whose argument is at this path. A map with a second key is only data. */
export function callAt(source: Source, path: Path): string | undefined {
  const [name, holder] = [path.at(-1), path.slice(0, -1)];
  if (typeof name !== 'string' || !isExpression(source, holder)) return undefined;
  const isKnown = source.version?.functions.has(name) || source.version?.conditionFunctions.has(name);
  return isKnown && nodeAt(source.root, holder)?.members?.size === 1 ? name : undefined;
}

function isCondition(source: Source, path: Path): boolean {
  const { conditions, condition } = source.words;
  const [last, holder] = [path.at(-1), path.slice(0, -1)];
  if (!isExpression(source, path)) return false;
  if (path.length === 2 || (path.length === 3 && path[0] !== conditions))
    return path.length === 2 || last === condition;
  if (typeof last === 'string') {
    const takesOne = callAt(source, path) === 'not' || (last === 'Condition' && last === condition);
    return takesOne && isCondition(source, holder);
  }
  const call = callAt(source, holder) ?? '';
  if (call === 'if' || call === 'Fn::If') return last === 0;
  return /^(and|or|Fn::(And|Or|Not))$/.test(call) && isCondition(source, holder.slice(0, -1));
}

export function isInCondition(source: Source, path: Path): boolean {
  return path.some((_, index) => isCondition(source, path.slice(0, index + 1)));
}

/** The innermost resource, or member of a group, whose definition holds this path, and the path from there. */
export function definitionAt(source: Source, path: Path): { definition: Path; rest: Path } | undefined {
  if (path[0] !== source.words.resources || path.length < 2) return undefined;
  let definition = path.slice(0, 2) as Path;
  for (let inner = memberOf(source, definition); inner; inner = memberOf(source, definition)) {
    if (!inner.every((step, index) => path[index] === step)) break;
    definition = inner;
  }
  return { definition, rest: path.slice(definition.length) };
}

const WHOLE_ARGUMENTS = new Map<string | undefined, Role>([
  ['get_param', { kind: 'parameter' }],
  ['get_resource', { kind: 'resource' }],
  ['get_file', { kind: 'file' }],
  ['Ref', { kind: 'ref' }],
  ['Fn::GetAtt', { kind: 'dotted' }],
  ['Fn::Sub', { kind: 'substitution', variables: [] }],
]);

/** A group's attributes whose next key is an attribute of its members. */
const OF_MEMBERS = ['outputs', 'outputs_list', 'attributes'];

function attributeRole(source: Source, list: Path, index: number): Role | undefined {
  if (index === 0) return { kind: 'resource' };
  const definition = [source.words.resources, source.textAt(...list, 0) ?? ''];
  if (index === 1) return { kind: 'attribute', definition };
  const member = index === 2 && OF_MEMBERS.includes(source.textAt(...list, 1) ?? '') && memberOf(source, definition);
  return member ? { kind: 'attribute', definition: member } : undefined;
}

function argumentRole(source: Source, path: Path): Role | undefined {
  const [index, list] = [path.at(-1), path.slice(0, -1)];
  if (typeof index !== 'number') return WHOLE_ARGUMENTS.get(callAt(source, path));
  const call = callAt(source, list);
  if (call === 'get_attr' || call === 'Fn::GetAtt') return attributeRole(source, list, index);
  if (index !== 0) return undefined;
  if (call === 'Fn::Sub') return { kind: 'substitution', variables: source.keysAt(...list, 1) };
  return call === 'get_param' ? { kind: 'parameter' } : call === 'Fn::FindInMap' ? { kind: 'mapping' } : undefined;
}

/** The role of the scalar at this path. */
export function roleAt(source: Source, path: Path): Role | undefined {
  const { words } = source;
  if (source.isEnvironment) {
    const isEntry = path[0] === 'resource_registry' && (path.length === 2 || String(path.at(-1)).includes('::'));
    return isEntry ? { kind: 'type' } : undefined;
  }
  if (!source.version) return undefined;
  if (path[0] === 'parameter_groups' && path[2] === 'parameters' && path.length === 4) return { kind: 'parameter' };
  if (path[0] === words.resources && path[2] === words.dependsOn && path.length <= 4) return { kind: 'resource' };
  const { definition, rest = [] } = definitionAt(source, path) ?? {};
  if (rest.length === 1 && rest[0] === words.type) return { kind: 'type', definition };
  if (rest.length === 1 && rest[0] === words.provider) return { kind: 'file' };
  if (rest.length === 2 && rest[1] === 'TemplateURL') return { kind: 'file' };
  return isCondition(source, path) ? { kind: 'condition' } : argumentRole(source, path);
}
