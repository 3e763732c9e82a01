// A topology template to nodes, with every template that may stand in for one of them.

import { Doc, pick, type Source } from '../read/doc.js';
import { topologyOf } from '../read/library.js';
import { Capability, Node, type Provider, Scope, type World } from './entities.js';
import { checkNfvType, flavoursFor } from './nfv.js';
import { operationsOf } from './operations.js';
import { checkNames } from './properties.js';
import { addRequirements, countIn, findCandidates } from './requirements.js';

/** @limit TOSCA: Nodes, with those of every possible substitute */
const MAX_NODES = 10_000;
const TOPOLOGY_KEYS =
  'inputs outputs node_templates relationship_templates groups policies substitution_mappings workflows';
const NODE_KEYS =
  'type directives properties attributes requirements capabilities interfaces artifacts node_filter copy count occurrences instance_count';
const MAPPING_KEYS = 'node_type substitution_filter properties attributes capabilities requirements';

export class TopologyBuilder {
  private size = 0;

  constructor(
    private readonly world: World,
    private readonly sources: readonly Source[],
    private readonly providers: readonly Provider[],
  ) {}

  build(source: Source, outer?: Node): Scope {
    const { findings } = this.world;
    const doc = topologyOf(source).only(...TOPOLOGY_KEYS.split(' '));
    if (!doc.isSet)
      source.root.fail('This file holds only definitions: it has no topology_template or service_template');
    const scope = new Scope(this.world, doc, outer);
    scope.mappings.only(...MAPPING_KEYS.split(' '));
    for (const [, workflow] of doc.get('workflows').entries())
      findings.attempt(() => workflow.unsupported('imperative workflows'));
    for (const [name, template] of doc.get('node_templates').entries())
      findings.attempt(() => this.addTemplate(scope, name, template));
    findings.stopOnErrors();
    const written = [...scope.nodes];
    for (const node of written) findings.attempt(() => addRequirements(node));
    findCandidates(scope, (requirement) => {
      const server = new Doc(new Map(), requirement.doc.source, requirement.doc.path);
      let name = `${requirement.source.name}${requirement.source.index || ''}_host`;
      while (scope.templates.has(name)) name += '_';
      return this.addNode(new Node(name, this.world.types.normative('node', 'Compute'), scope, [server]));
    });
    findings.stopOnErrors();
    for (const node of written) this.addSubstitutes(node);
    for (const node of written) findings.attempt(() => check(node));
    return scope;
  }

  private addTemplate(scope: Scope, name: string, template: Doc): void {
    const copy = template.only(...NODE_KEYS.split(' ')).get('copy');
    const original = copy.isSet ? scope.doc.get('node_templates').get(copy.text()) : undefined;
    if (original && !original.isSet) copy.fail(`There is no node "${copy.text()}"`);
    if (original?.get('copy').isSet) copy.fail('A copy may not be copied');
    const docs: [Doc, ...Doc[]] = original ? [template, original] : [template];
    const type = this.world.types.require('node', pick(docs, 'type') ?? template.get('type'));
    checkNfvType(type, template.get('type'));
    const counted = pick(docs, 'count', 'instance_count') ?? pick(docs, 'occurrences')?.get(0);
    const nodes = Array.from({ length: counted ? countIn(counted, scope) : 1 }, (_, index) => {
      const node = new Node(name, type, scope, docs);
      if (counted) Object.assign(node, { index, id: `${node.id}_${index}` });
      return this.addNode(node);
    });
    scope.templates.set(name, nodes);
  }

  private addNode(node: Node): Node {
    if (++this.size > MAX_NODES)
      node.doc.fail(`With its substitutes, the topology passes the limit of ${MAX_NODES} nodes`);
    for (const [name, layers] of node.type.definitions('capabilities')) {
      const written = layers.map((layer) => layer.short('type'));
      const type = this.world.types.require('capability', written.find(({ isSet }) => isSet) ?? (written[0] as Doc));
      node.capabilities.set(name, new Capability(name, type, node, layers));
    }
    node.scope.nodes.push(node);
    return node;
  }

  private addSubstitutes(node: Node): void {
    const isAsked = directivesOf(node).some((each) => each.startsWith('substitut'));
    // Before 1.3 there was no directive: a node with no way to be made is abstract.
    if (!isAsked && operationsOf(node).has('create')) return;
    const enclosing = new Set<Source>();
    for (let scope: Scope | undefined = node.scope; scope; scope = scope.outer?.scope) enclosing.add(scope.doc.source);
    const sources = this.sources.filter((source) => {
      const name = topologyOf(source).get('substitution_mappings').get('node_type');
      const type = name.isSet && !enclosing.has(source) ? this.world.types.require('node', name) : undefined;
      return type === node.type || (isAsked && type?.derivesFrom(node.type));
    });
    for (const source of node.type.is('nfv.VNF') ? flavoursFor(node, sources) : sources)
      node.substitutes.push(this.build(source, node));
    const names = [node.type.name, pick(node.docs, 'type')?.text()];
    const providers = this.providers.filter(({ type }) => names.includes(type));
    node.substitutes.push(...providers.filter((each) => isAsked || each.isAsked || each.isDefault || !node.nativeKind));
    if (isAsked && node.substitutes.length === 0) {
      const advice = 'Import a template whose substitution_mappings has that type, or publish a provider for it.';
      this.world.findings.attempt(() =>
        node.doc.fail(`Nothing can stand in for "${node.name}", a ${node.type.name}`, advice),
      );
    }
  }
}

const directivesOf = (node: Node): string[] =>
  (pick(node.docs, 'directives')?.items() ?? []).map((each) => each.text());

function check(node: Node): void {
  const isConcrete = node.kind !== 'abstract';
  // A package spreads a VNF's properties over its top template and its flavours.
  checkNames(node, !node.type.is('nfv.VNF'));
  for (const [name, doc] of node.docs.flatMap((each) => each.get('capabilities').entries())) {
    const capability = node.capabilities.get(name) ?? doc.fail(`${node.type.name} has no capability "${name}"`);
    doc.only('properties', 'attributes', 'occurrences');
    checkNames(capability, isConcrete);
  }
  for (const requirement of node.requirements) checkNames(requirement, requirement.assignment.isSet);
  const odd = directivesOf(node).find((each) => !/^(substitut|select)(e|able)?$/.test(each));
  if (odd) node.doc.get('directives').unsupported(`the directive "${odd}"`);
  if (node.kind === 'server') {
    node.hosting?.doc.unsupported('a Compute node that is hosted on another node');
    return;
  }
  const filter = pick(node.docs, 'node_filter');
  const isNamed = ['network_name', 'network_id', 'volume_id'].some((name) => node.assigned('properties', name));
  if (directivesOf(node).some((each) => each.startsWith('select')) && (filter || !isNamed))
    node.doc.unsupported('selecting a node from an inventory', 'Name a network or a volume, or use a substitute.');
  if (filter) node.scope.world.findings.warn(filter, 'Without the directive "select", this filter has no effect');
}
