// Placement, scaling and monitoring. Any other policy, but for those of SOL001, is refused.

import { suggest } from '../../template/index.js';
import { type Data, numberOf, textOf } from '../read/data.js';
import type { Doc } from '../read/doc.js';
import type { Type } from '../read/types.js';
import { Entity, type Node, type Scope } from './entities.js';
import { writtenAt } from './members.js';
import { checkNames, fixedProperty, property } from './properties.js';

export interface Policy {
  readonly id: string;
  readonly doc: Doc;
  readonly scope: Scope;
  readonly targets: readonly Node[];
}

export interface Placement extends Policy {
  /** As Nova names it. Absent for a policy that only sets a zone. */
  readonly rule?: string;
  readonly zone?: Data;
}

export interface Scaling extends Policy {
  readonly name: string;
  readonly min: number;
  readonly max: number;
  readonly initial: number;
  /** Zero for a group of a fixed size. */
  readonly increment: number;
  readonly cooldown?: number;
}

export interface Trigger extends Policy {
  /** The name of the policy that holds it. */
  readonly policy: string;
}

export interface Policies {
  readonly placements: Placement[];
  readonly scalings: Scaling[];
  readonly triggers: Trigger[];
  /** For each port, the rules of its security group, as Neutron takes them. */
  readonly securityRules: Map<Node, object[]>;
  /** For each network, the most bits a second that one of its ports may send, where a policy says. */
  readonly bitrates: Map<Node, number>;
}

const RULES = ['affinity', 'anti-affinity', 'soft-affinity', 'soft-anti-affinity'];
const UNDERSTOOD = {
  Placement: ['policy', 'affinity', 'strict', 'availability_zone'],
  Scaling: ['min_instances', 'max_instances', 'default_instances', 'increment', 'cooldown', 'targets'],
  Monitoring: [] as string[],
};

export function nodesNamed(name: Doc, scope: Scope): Node[] {
  const group = scope.doc.get('groups').get(name.text());
  if (group.isSet) return membersOf(group, scope);
  const nodes = scope.templates.get(name.text());
  return nodes ?? name.fail(`There is no node or group "${name.text()}"`, suggest(name.text(), scope.templates.keys()));
}

function membersOf(group: Doc, scope: Scope): Node[] {
  const members = group.get('members', 'targets').items();
  return members.flatMap((name) => scope.templates.get(name.text()) ?? name.fail(`There is no node "${name.text()}"`));
}

function placementOf(entity: Entity, policy: Policy): Placement {
  const zone = property(entity, 'availability_zone');
  const [named, together] = ['policy', 'affinity'].map((name) => fixedProperty(entity, name));
  if (zone !== undefined && named === undefined && together === undefined) return { ...policy, zone };
  const rule =
    named === undefined ? (together === false ? 'anti-affinity' : 'affinity') : textOf(named).replaceAll('_', '-');
  if (!RULES.includes(rule)) writtenAt(entity, 'policy')?.fail(`The policy must be one of ${RULES.join(', ')}`);
  const isSoft = fixedProperty(entity, 'strict') === false && !rule.startsWith('soft');
  return { ...policy, zone, rule: isSoft ? `soft-${rule}` : rule };
}

function scalingOf(entity: Entity, policy: Policy): Scaling {
  const [min = 1, given, initial = min, increment = 1, cooldown] = UNDERSTOOD.Scaling.slice(0, 5).map((name) =>
    numberOf(fixedProperty(entity, name)),
  );
  if (!writtenAt(entity, 'max_instances')) policy.doc.fail('A scaling policy needs max_instances');
  const max = given ?? Math.max(min, initial);
  if (min < 0 || initial < min || max < initial)
    policy.doc.fail('The sizes must be in order: 0, min_instances, default_instances, max_instances');
  return { ...policy, name: entity.name, min, max, initial, increment, cooldown };
}

/** nfv-policies.ts reads these. */
export const isNfvPolicy = (type: Type): boolean => type.chain.some((each) => each.normativeName?.startsWith('nfv.'));

function addPolicy(name: string, doc: Doc, scope: Scope, policies: Policies): void {
  const type = scope.world.types.require('policy', doc.only('type', 'properties', 'targets', 'triggers').get('type'));
  if (isNfvPolicy(type)) return;
  const kind = (['Placement', 'Scaling', 'Monitoring'] as const).find((each) => type.is(each));
  if (!kind) doc.unsupported(`a policy of type ${type.name}`, 'Policies of placement, scaling and monitoring are.');
  const entity = new Entity(name, type, scope, [doc]);
  checkNames(entity, false);
  for (const [, [trigger]] of type.definitions('triggers'))
    if (Array.isArray(trigger?.get('action').value)) trigger.unsupported('triggers that a policy type defines');
  for (const each of entity.definitions('properties').keys())
    if (!UNDERSTOOD[kind].includes(each))
      writtenAt(entity, each)?.unsupported(`the property "${each}" of a ${kind} policy`);
  const named = [...doc.get('targets').items(), ...doc.get('properties').get('targets').items()];
  const policy = {
    id: scope.idOf(name),
    doc,
    scope,
    targets: [...new Set(named.flatMap((each) => nodesNamed(each, scope)))],
  };
  if (kind !== 'Monitoring' && named.length === 0) doc.fail(`The policy "${name}" has no targets`);
  for (const [trigger, written] of doc.get('triggers').entries()) {
    if (kind === 'Placement' || !written.get('condition').get('threshold').isSet)
      written.unsupported('a trigger other than a threshold that scales a group');
    policies.triggers.push({ ...policy, id: scope.idOf(trigger), doc: written, policy: name });
  }
  if (kind === 'Placement') policies.placements.push(placementOf(entity, policy));
  if (kind === 'Scaling') policies.scalings.push(scalingOf(entity, policy));
}

/** A `scalable` capability that asks for other than one instance is a scaling policy too. */
function addScalable(node: Node, { scalings }: Policies): void {
  const capability = [...node.capabilities.values()].find(({ type }) => type.is('Scalable'));
  if (!capability || node.kind === 'abstract') return;
  const { scope } = node;
  const scaling = scalingOf(capability, { id: node.id, doc: capability.doc, scope, targets: [node] });
  if (scaling.min !== 1 || scaling.max !== 1) scalings.push({ ...scaling, name: node.name });
}

export function policiesIn(scopes: readonly Scope[]): Policies {
  const policies: Policies = {
    placements: [],
    scalings: [],
    triggers: [],
    securityRules: new Map(),
    bitrates: new Map(),
  };
  for (const scope of scopes) {
    const { findings, types } = scope.world;
    for (const [name, group] of scope.doc.get('groups').entries()) {
      findings.attempt(() => {
        const type = types.require('group', group.only('type', 'members', 'targets', 'properties').get('type'));
        // SOL001 requires a property `description`, which published descriptors leave out.
        checkNames(new Entity(name, type, scope, [group]), !type.is('nfv.PlacementGroup'));
        membersOf(group, scope);
      });
    }
    for (const [name, doc] of scope.doc.get('policies').named())
      findings.attempt(() => addPolicy(name, doc, scope, policies));
    for (const node of scope.nodes) findings.attempt(() => addScalable(node, policies));
  }
  return policies;
}
