// What `get_property` and `get_attribute` find.
import { suggest } from '../../template/index.js';
import { type Data, Late, textOf } from '../read/data.js';
import type { Doc } from '../read/doc.js';
import type { Context } from './context.js';
import { Capability, concrete, type Entity, hostsOf, Node, Requirement, Scope } from './entities.js';
import { memberOf } from './members.js';

/** `undefined` where the path leads nowhere. */
export function descend(value: Data, path: readonly Data[]): Data | undefined {
  const [step, ...rest] = path;
  if (step === undefined || value === null) return value;
  if (value instanceof Late) {
    const [name = '', given] = Object.entries(value.hot ?? {})[0] ?? [];
    if (value.hot === null) return value;
    return /^get_(param|attr)$/.test(name) ? new Late({ [name]: [given, path].flat() }, value.input) : undefined;
  }
  const member =
    value instanceof Map ? value.get(textOf(step)) : Array.isArray(value) ? value[Number(step)] : undefined;
  return member === undefined ? undefined : descend(member, rest);
}

/** The entities in which to look, in order. */
export function entitiesNamed(name: string, doc: Doc, context: Context): Entity[] {
  const { scope, self, trial } = context;
  const link = self instanceof Requirement ? self : undefined;
  const own = link?.source ?? (self instanceof Node ? self : undefined);
  const target = link && (trial?.target ?? link.target);
  const keywords = new Map<string, () => (Entity | undefined)[]>([
    ['SELF', () => [self, link && trial?.target.node]],
    ['SOURCE', () => [link?.source]],
    ['TARGET', () => [target?.node, target?.capability]],
    ['HOST', () => (own ? hostsOf(own) : [])],
  ]);
  const meant = keywords
    .get(name)?.()
    .filter((each) => each !== undefined);
  if (meant) return meant.length > 0 ? meant : doc.fail(`${name} means nothing here, or nothing that is chosen yet`);
  const node = scope.templates.get(name)?.[0];
  if (node) return [node];
  const using = scope.nodes.flatMap(({ requirements }) => requirements);
  const relationship = using.find(({ assignment }) => assignment.get('relationship').value === name);
  return relationship ? [relationship] : doc.fail(`There is no node "${name}"`, suggest(name, scope.templates.keys()));
}

/** The output of a substitute that gives an attribute of the node that it stands for. */
function substituted(node: Node, name: string, context: Context): Data | undefined {
  const scope = node.substitute;
  if (!(scope instanceof Scope)) return undefined;
  const mapped = scope.mappings.get('attributes').get(name).short('mapping').several()[0]?.text() ?? name;
  const output = scope.doc.get('outputs').get(mapped);
  return output.isSet ? context.evaluate(output.short('value'), { ...context, scope, self: undefined }) : undefined;
}

function attributeOf(entity: Entity, name: string, doc: Doc, context: Context): Data | undefined {
  const { stack, findings } = entity.scope.world;
  const inner =
    entity instanceof Capability ? concrete({ node: entity.node, capability: entity }).capability : undefined;
  const live =
    (entity instanceof Node ? substituted(entity, name, context) : undefined) ??
    stack?.attribute(inner ?? entity, name, context.reader);
  if (live !== undefined) return live;
  const [attribute, property] = ['attributes', 'properties'].map((each) => memberOf(entity, each, name, context));
  const value = attribute ?? property ?? attribute;
  if (value !== undefined && value !== null) return value;
  if (attribute === undefined && property === undefined) return undefined;
  if (!stack) return new Late(null);
  if (property === undefined) findings.warn(doc, `Nothing gives the attribute "${name}" of "${entity.name}" a value`);
  return null;
}

/** Where a step of a path may lead, with the steps that are then left. */
function branches(entity: Entity, path: readonly Data[], context: Context): [Entity | undefined, readonly Data[]][] {
  const [step, ...rest] = path;
  if (entity instanceof Requirement) {
    const target = context.trial && entity === context.self ? context.trial.target : entity.target;
    if (step === 'SOURCE') return [[entity.source, rest]];
    if (step === 'TARGET') return [[target?.node, rest]];
    return step === 'CAPABILITY' ? [[target?.capability, rest]] : [];
  }
  if (!(entity instanceof Node)) return [];
  if (typeof step === 'number') return [[entity.scope.templates.get(entity.name)?.[step], rest]];
  if (step === 'CAPABILITY' || step === 'RELATIONSHIP') return branches(entity, rest, context);
  if (rest.length === 0) return Array.from(entity.capabilities.values(), (capability) => [capability, path]);
  const [index, after] = typeof rest[0] === 'number' ? [rest[0], rest.slice(1)] : [0, rest];
  const link = entity.requirements.filter(({ name }) => name === step)[index];
  return [
    [entity.capabilities.get(textOf(step)), rest],
    [link, after],
    [link?.target?.capability, after],
    [link?.target?.node, after],
  ];
}

/** `undefined` where the path leads nowhere, and null where it leads to something that has no value. */
export function followPath(
  entity: Entity,
  path: readonly Data[],
  isAttribute: boolean,
  doc: Doc,
  context: Context,
): Data | undefined {
  if (path.length === 0) return undefined;
  const name = textOf(path[0]);
  const own = isAttribute ? attributeOf(entity, name, doc, context) : memberOf(entity, 'properties', name, context);
  const value = own ?? (entity instanceof Capability ? context.trial?.offered(entity, name) : undefined) ?? own;
  let found = value === undefined ? undefined : descend(value, path.slice(1));
  if (found !== undefined && (found !== null || path.length === 1)) return found;
  for (const [next, rest] of branches(entity, path, context)) {
    const further = next && followPath(next, rest, isAttribute, doc, context);
    if (further !== undefined && further !== null) return further;
    if (further === null) found = null;
  }
  return found;
}
