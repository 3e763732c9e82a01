// A solved topology to HOT.

import { toValue } from '../read/data.js';
import type { Files, Library } from '../read/library.js';
import { type Node, Scope, serverOf } from '../topology/entities.js';
import { contextOf, evaluate } from '../topology/evaluate.js';
import { writtenAt } from '../topology/members.js';
import { awaitedBy } from '../topology/order.js';
import { checkValues, property } from '../topology/properties.js';
import { cloudAttribute, publicAddressOf } from './attributes.js';
import { addBalancer } from './balancers.js';
import type { Hot } from './hot.js';
import { Lifecycle } from './lifecycle.js';
import { Networks } from './networks.js';
import { NfvResources } from './nfv.js';
import { parameterOf } from './parameters.js';
import { mapReferences } from './references.js';
import { addScaling } from './scaling.js';
import { readScripts, type Texts } from './scripts.js';
import { addSecurityGroups } from './security-groups.js';
import { isPublic, Servers } from './servers.js';
import { addContainer, addVolume } from './storage.js';
import type { Writer } from './writer.js';

class Resources {
  /** For each node, the resources after which it is ready. */
  private readonly ready = new Map<Node, readonly string[]>();
  private readonly servers: Servers;
  private readonly nfv: NfvResources;

  constructor(
    private readonly writer: Writer,
    private readonly networks: Networks,
    private readonly lifecycle: Lifecycle,
    private readonly scripts: Texts,
  ) {
    this.servers = new Servers(writer, networks);
    this.nfv = new NfvResources(writer, networks, this.servers);
  }

  private readyAfter(nodes: readonly (Node | undefined)[]): string[] {
    return [...new Set(nodes.flatMap((node) => (node && this.ready.get(node)) ?? []))];
  }

  private addAbstract(node: Node, after: readonly string[]): readonly string[] {
    const { substitute } = node;
    if (!substitute || substitute instanceof Scope) return [...after, ...this.readyAfter(substitute?.nodes ?? [])];
    const names = [...node.definitions('properties').keys()].filter((name) => writtenAt(node, name));
    const properties = Object.fromEntries(names.map((name) => [name, property(node, name)]));
    const name = this.writer.add(node, '', substitute.type, properties, { after }, null);
    const added = this.writer.hot.resources.get(name);
    if (added) added.body = { type: substitute.type, provider: substitute.name, depends_on: [...after], properties };
    return [name];
  }

  private addOwn(node: Node): readonly string[] {
    const { writer, networks } = this;
    const links = awaitedBy(node);
    const after = this.readyAfter(links.map(({ target }) => target?.node));
    if (node.isNfv && node.kind !== 'abstract') return this.nfv.add(node, after);
    switch (node.kind) {
      case 'server':
        return this.servers.add(node, after);
      case 'volume':
        return addVolume(writer, node, after);
      case 'container':
        return addContainer(writer, node, after);
      case 'network':
        return networks.addNetwork(node, after);
      case 'port':
        return networks.addPort(node, after);
      case 'balancer': {
        const others = links.filter(({ type }) => !type.is('RoutesTo')).map(({ target }) => target?.node);
        return addBalancer(writer, networks, node, (member) => this.readyAfter(member ? [member] : others));
      }
      case 'abstract':
        return this.addAbstract(node, after);
      case 'software':
        return after;
    }
  }

  add(node: Node): void {
    const { hot, solved } = this.writer;
    const own = this.addOwn(node);
    this.ready.set(node, this.lifecycle.add(node, own, this.scripts));
    const reasons = solved.reasons.get(node) ?? [];
    const main = hot.resources.get(this.writer.nameOf(node));
    if (main) main.comments = [...(node.addedFor ? [`Added to host ${node.addedFor.source.id}.`] : []), ...reasons];
    else hot.remarks.push(...reasons);
    if (node.kind === 'software' && this.ready.get(node) === own && !node.type.is('nfv.VNF'))
      node.scope.world.findings.warn(node.doc, `"${node.name}" has no operations, so nothing is deployed for it`);
    const holder = node.kind === 'balancer' ? node : serverOf(node);
    if (holder && isPublic(node)) publicAddressOf(this.networks, holder);
  }
}

/** Leaves out what says nothing: empty lists, and waits that a reference implies. */
function tidy({ resources }: Hot): void {
  for (const [name, { body }] of resources) {
    const waits = new Set(body.depends_on);
    waits.delete(name);
    mapReferences(
      toValue(body.properties),
      ({ kind, name: other }) => void (kind !== 'get_param' && waits.delete(other)),
    );
    body.depends_on = waits.size > 0 ? [...waits] : undefined;
    const isEmpty =
      body.type === 'OS::Heat::SoftwareConfig' && (body.properties.outputs as unknown[] | undefined)?.length === 0;
    if (isEmpty) body.properties.outputs = undefined;
  }
}

/** Fills in the writer's template, and gives the templates that it nests. */
export async function emit(
  writer: Writer,
  library: Library,
  files: Files,
  keepsValues: boolean,
): Promise<Map<string, Hot>> {
  const { hot, scope, solved } = writer;
  const { world } = scope;
  const { findings } = world;
  for (const node of solved.nodes)
    for (const entity of [node, ...node.capabilities.values(), ...node.requirements]) checkValues(entity);
  findings.stopOnErrors();
  const networks = new Networks(writer);
  const lifecycle = new Lifecycle(writer, library);
  const resources = new Resources(writer, networks, lifecycle, await readScripts(lifecycle.files, files));
  world.stack = {
    attribute: (entity, name, reader) =>
      lifecycle.attribute(entity, name, reader) ?? cloudAttribute(writer, networks, entity, name),
    operationOutput: (...given) => lifecycle.operationOutput(...given),
    artifactPath: (...given) => lifecycle.artifactPath(...given),
  };
  for (const node of solved.nodes) findings.attempt(() => resources.add(node));
  findings.stopOnErrors();
  addSecurityGroups(writer, networks);
  for (const [name, { value, description, doc }] of world.switches) {
    const constraints = [{ allowed_values: [value], description: 'For another value, solve the template again.' }];
    hot.parameters.set(name, { body: { type: 'string', description, default: value, constraints }, doc });
  }
  for (const [name, doc] of scope.doc.get('outputs').entries()) {
    findings.attempt(() => {
      const written = doc.get('value', 'default');
      const value = evaluate(written.isSet ? written : doc, contextOf(scope, 'late'));
      hot.outputs.set(name, {
        body: { description: doc.get('description').optionalText()?.trim(), value: value ?? '' },
        doc,
      });
    });
  }
  for (const [name, doc] of scope.doc.get('inputs').entries()) {
    const entry = findings.attempt(() => parameterOf(scope, name, doc, keepsValues));
    if (entry) hot.parameters.set(name, entry);
  }
  const nested = addScaling(writer);
  for (const each of [hot, ...nested.values()]) tidy(each);
  findings.stopOnErrors();
  return nested;
}
