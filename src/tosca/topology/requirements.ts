// A node's requirements, and the targets that each may have.
import { suggest } from '../../template/index.js';
import { numberOf } from '../read/data.js';
import { byName, type Doc, pick } from '../read/doc.js';
import { type Capability, type Entity, type Node, Requirement, type Scope, type Target } from './entities.js';
import { contextOf, evaluate, settled } from './evaluate.js';

const ASSIGNMENT_KEYS = ['node', 'capability', 'relationship', 'node_filter', 'occurrences', 'count', 'optional'];
const MAX_COUNT = 10_000;

export function countIn(doc: Doc, scope: Scope, self?: Entity): number {
  const value = settled(evaluate(doc, contextOf(scope, 'fixed', self)), doc, scope);
  const count = value === undefined ? 1 : numberOf(value);
  if (count !== undefined && Number.isInteger(count) && count >= 0 && count <= MAX_COUNT) return count;
  return doc.fail(`This must be a whole number from 0 to ${MAX_COUNT}`);
}

/** The bounds of `occurrences`. */
export function boundsOf(layers: readonly Doc[]): [fewest: number, most: number] | undefined {
  const range = pick(layers, 'occurrences', 'count_range');
  return range && [numberOf(range.get(0).value) ?? 0, numberOf(range.get(1).value) ?? Infinity];
}

function create(source: Node, name: string, layers: readonly Doc[], assignment: Doc): Requirement {
  const { scope } = source;
  const { types } = scope.world;
  const written = assignment.get('relationship');
  const named = written.short('type');
  const template = named.isSet ? scope.doc.get('relationship_templates').get(named.text()) : undefined;
  const templates = template?.isSet ? [template.only('type', 'properties', 'attributes', 'interfaces')] : [];
  if (written.isMap) written.only('type', 'properties', 'attributes', 'interfaces');
  const defined = layers.map((layer) => layer.get('relationship'));
  const typeName = [...templates, written, ...defined].map((each) => each.short('type')).find(({ isSet }) => isSet);
  const type = typeName ? types.require('relationship', typeName) : types.normative('relationship', 'Root');
  const place = written.isMap ? written : assignment;
  const requirement = new Requirement(name, type, scope, [place, ...templates], defined);
  return Object.assign(requirement, {
    source,
    assignment,
    layers,
    isOptional: assignment.get('optional').value === true,
  });
}

/** The names of the substituted node's requirements that lead to this one. */
function mappedFrom({ name: nodeName, scope }: Node, name: string): string[] {
  const leadsHere = (doc: Doc): boolean =>
    Array.isArray(doc.get(0).value)
      ? doc.items().some(leadsHere)
      : doc.get(0).value === nodeName && doc.get(1).value === name;
  const mappings = scope.mappings.get('requirements').named();
  return mappings.filter(([, mapping]) => leadsHere(mapping.short('mapping'))).map(([outer]) => outer);
}

export function addRequirements(node: Node): void {
  const { scope } = node;
  const defined = node.type.definitions('requirements');
  const assigned = byName(pick(node.docs, 'requirements')?.named() ?? []);
  for (const name of new Set([...assigned.keys(), ...defined.keys()])) {
    const [layers = [], written = []] = [defined.get(name), assigned.get(name)];
    if (!defined.has(name))
      written[0]?.fail(`${node.type.name} has no requirement "${name}"`, suggest(name, defined.keys()));
    const unwritten = node.doc.get('requirements').get(name);
    const mapped = mappedFrom(node, name);
    const followed = scope.outer?.requirements.filter((outer) => mapped.includes(outer.name)) ?? [];
    for (const follows of followed)
      node.requirements.push(Object.assign(create(node, name, layers, unwritten), { follows }));
    if (followed.length > 0) continue;

    const assignments = written.flatMap((doc) => {
      if (doc.isMap) doc.only(...ASSIGNMENT_KEYS);
      const count = doc.get('count').isSet
        ? countIn(doc.get('count'), scope, node)
        : Math.max(1, boundsOf([doc])?.[0] ?? 1);
      return Array.from({ length: count }, () => doc);
    });
    const [fewest, most] = boundsOf(layers) ?? [layers[0]?.source.isVersion2 ? 0 : 1, Infinity];
    if (assignments.length > most) written.at(-1)?.fail(`"${node.name}" may have "${name}" at most ${most} times`);
    if (fewest > MAX_COUNT) layers[0]?.fail(`The occurrences pass the limit of ${MAX_COUNT}`);
    // What the mappings expose is for the enclosing template to fill.
    // A VNF's links to the outside are for whoever deploys it to give.
    const isOpen = mapped.length > 0 || node.isNfv || node.type.is('nfv.VNF');
    while (!isOpen && assignments.length < fewest) assignments.push(unwritten);
    for (const assignment of assignments) node.requirements.push(create(node, name, layers, assignment));
  }
}

/** The node's capabilities that suit the requirement. */
function suitable(node: Node, { assignment, layers, scope }: Requirement): Capability[] {
  const written = [assignment.get('capability'), ...layers.map((layer) => layer.short('capability'))];
  const wanted = written.find(({ isSet }) => isSet);
  const named = wanted && node.capabilities.get(wanted.text());
  if (named) return [named];
  const type = wanted && scope.world.types.find('capability', wanted);
  const all = [...node.capabilities.values()];
  return wanted ? all.filter((each) => type && each.type.derivesFrom(type)) : all.slice(0, 1);
}

function admits({ layers, type, scope }: Capability, source: Node): boolean {
  const allowed = pick([...layers, ...type.docs], 'valid_source_types', 'valid_source_node_types')?.items() ?? [];
  return (
    allowed.length === 0 || allowed.some((name) => source.type.derivesFrom(scope.world.types.require('node', name)))
  );
}

function openTargets(requirement: Requirement, nodes: readonly Node[]): Target[] {
  const { assignment, layers, scope, source } = requirement;
  const wanted = [assignment.short('node'), pick(layers, 'node')].find((each) => each?.isSet);
  const type = wanted && scope.world.types.require('node', wanted);
  return nodes
    .filter((node) => node !== source && (!type || node.type.derivesFrom(type)))
    .flatMap((node) => suitable(node, requirement).map((capability) => ({ node, capability })))
    .filter(({ capability }) => admits(capability, source));
}

/** `undefined` if the requirement names no node. */
function namedTargets(requirement: Requirement): Target[] | undefined {
  const { assignment, layers, scope, source } = requirement;
  const { types, findings } = scope.world;
  const [name, index] = assignment.short('node').several();
  if (!name) return undefined;
  const all = scope.templates.get(name.text());
  if (!all && types.find('node', name)) return undefined;
  if (!all)
    return name.fail(`There is no node or node type "${name.text()}"`, suggest(name.text(), scope.templates.keys()));
  const nodes = index
    ? [all[countIn(index, scope, source)] ?? index.fail(`"${name.text()}" has too few instances`)]
    : all;
  const wanted = pick(layers, 'node');
  const type = wanted && types.find('node', wanted);
  return nodes.flatMap((node): Target[] => {
    const capabilities = suitable(node, requirement);
    const asked = assignment.get('capability');
    if (asked.isSet && capabilities.length === 0) asked.fail(`"${node.name}" has no capability "${asked.text()}"`);
    // Published templates bend these rules, and what they mean is clear.
    if (capabilities.length === 0 || (type && !node.type.derivesFrom(type)))
      findings.warn(name, `"${node.name}" is not the kind of node that "${requirement.name}" asks for`);
    const hasLimits = capabilities.some((each) => Number.isFinite(boundsOf(each.layers)?.[1]));
    const needsChoice = hasLimits || assignment.get('node_filter').isSet;
    return capabilities.length === 0
      ? [{ node }]
      : capabilities.slice(0, needsChoice ? undefined : 1).map((capability) => ({ node, capability }));
  });
}

/** An open requirement for a host may also take a new server: its own, or one that an earlier requirement takes. */
export function findCandidates(scope: Scope, newServer: (requirement: Requirement) => Node): void {
  const { findings } = scope.world;
  for (const requirement of scope.nodes.flatMap(({ requirements }) => requirements).filter(({ follows }) => !follows)) {
    findings.attempt(() => {
      const named = namedTargets(requirement);
      if (!named && requirement.isHosting && !requirement.isOptional) {
        const server = newServer(requirement);
        if (openTargets(requirement, [server]).length > 0) server.addedFor = requirement;
        else scope.nodes.pop();
      }
      requirement.candidates = named ?? openTargets(requirement, scope.nodes);
      if (named?.length === 1 && !requirement.isOptional) requirement.chosen = named[0];
    });
  }
}
