// The policies of a VNF descriptor (ETSI SOL001): placement, security rules, and how many of each VDU there are.
import { suggest } from '../../template/index.js';
import { numberOf } from '../read/data.js';
import type { Doc } from '../read/doc.js';
import { Entity, type Node, type Scope } from './entities.js';
import { switchValue } from './inputs.js';
import { isNfvPolicy, nodesNamed, type Policies, type Scaling } from './policies.js';
import { checkNames, fixedDoc } from './properties.js';

/** Each kind, with the kinds of node that it may target. */
const KINDS = {
  AffinityRule: ['server'],
  AntiAffinityRule: ['server'],
  SecurityGroupRule: ['port'],
  ScalingAspects: [],
  InstantiationLevels: [],
  VduInitialDelta: ['server'],
  VduScalingAspectDeltas: ['server'],
  VduInstantiationLevels: ['server'],
  VirtualLinkInstantiationLevels: ['network'],
  VirtualLinkBitrateInitialDelta: ['network'],
  SupportedVnfInterface: ['port'],
} satisfies Record<string, Node['kind'][]>;
type Kind = keyof typeof KINDS;

const HAS_PORTS = ['tcp', 'udp', 'sctp', 'dccp', 'udp_lite'];
const LAST_PORT = 65_535;

interface NfvPolicy {
  readonly kind: Kind;
  readonly entity: Entity;
  readonly targets: readonly Node[];
}

function read(name: string, doc: Doc, scope: Scope): NfvPolicy | undefined {
  const type = scope.world.types.require('policy', doc.get('type'));
  if (!isNfvPolicy(type)) return undefined;
  const kind =
    (Object.keys(KINDS) as Kind[]).find((each) => type.is(`nfv.${each}`)) ??
    doc.unsupported(`a policy of type ${type.name}`);
  const entity = new Entity(name, type, scope, [doc.only('type', 'properties', 'targets')]);
  checkNames(entity, true);
  const allowed: readonly string[] = KINDS[kind];
  const targets = doc
    .get('targets')
    .items()
    .flatMap((target) =>
      nodesNamed(target, scope).map((node) =>
        allowed.includes(node.kind) ? node : target.unsupported(`a policy of type ${type.name} on "${node.name}"`),
      ),
    );
  if (allowed.length > 0 && targets.length === 0)
    scope.world.findings.warn(doc, `The policy "${name}" has no targets, so it has no effect`);
  return { kind, entity, targets: [...new Set(targets)] };
}

/** Affinity puts all its targets in the first of the user's zones, and anti-affinity each in the next. */
function addZones(
  { kind, entity: { scope, doc, name }, targets }: NfvPolicy,
  { placements, scalings }: Policies,
): void {
  const isApart = kind === 'AntiAffinityRule';
  if (isApart && scalings.some((each) => each.max > 1 && each.targets.some((node) => targets.includes(node))))
    doc.unsupported('anti-affinity with the scope zone for a VDU that may have several instances');
  const given = switchValue(scope, 'zones', 'The availability zones for policies with the scope zone.', doc);
  if (given === undefined && scope.world.isDraft) return;
  const zones = [...new Set(given?.split(',').map((each) => each.trim()))].filter(Boolean);
  const needed = isApart ? targets.length : 1;
  if (zones.length < needed)
    doc.fail(
      `A policy with the scope zone needs ${needed === 1 ? 'an availability zone' : `${needed} availability zones`}`,
      'Give -P zones=NAME,NAME.',
    );
  for (const [index, target] of targets.entries())
    placements.push({ id: scope.idOf(name), doc, scope, targets: [target], zone: zones[isApart ? index : 0] });
}

function addPlacement(policy: NfvPolicy, policies: Policies): void {
  const { kind, entity, targets } = policy;
  const { scope, doc, name } = entity;
  const reach = fixedDoc(entity, 'scope');
  const rule = kind === 'AffinityRule' ? 'affinity' : 'anti-affinity';
  // All of a stack is in one region, and so in one point of presence.
  if (!reach.isSet || targets.length === 0 || (reach.value === 'nfvi_pop' && rule === 'affinity')) return;
  if (reach.value === 'zone') return void addZones(policy, policies);
  if (reach.value !== 'nfvi_node')
    reach.unsupported(`${rule} with the scope ${reach.text()}`, 'The scopes nfvi_node and zone are.');
  policies.placements.push({ id: scope.idOf(name), doc, scope, targets, rule });
}

function addSecurityRule({ entity, targets }: NfvPolicy, { securityRules }: Policies): void {
  const [direction, family, protocol = 'tcp'] = ['direction', 'ether_type', 'protocol'].map((name) =>
    fixedDoc(entity, name).optionalText(),
  );
  const [min = 0, max = LAST_PORT] = ['port_range_min', 'port_range_max'].map((name) =>
    numberOf(fixedDoc(entity, name).value),
  );
  if (min > max) entity.doc.fail('port_range_min is more than port_range_max');
  const hasRange = HAS_PORTS.includes(protocol) && (min > 0 || max < LAST_PORT);
  const rule = {
    direction,
    ethertype: family === 'ipv6' ? 'IPv6' : 'IPv4',
    protocol: protocol.replace('udp_lite', 'udplite').replaceAll('_', '-'),
    // Neutron refuses port 0.
    ...(hasRange && { port_range_min: Math.max(min, 1), port_range_max: max }),
  };
  for (const port of targets) securityRules.set(port, [...(securityRules.get(port) ?? []), rule]);
}

const instancesIn = (level: Doc | undefined): number | undefined => numberOf(level?.get('number_of_instances').value);

/** The sizes of one deployment flavour, at the instantiation level that is asked for. */
class Sizes {
  private readonly aspects: Map<string, Doc>;
  private readonly level?: [name: string, doc: Doc];

  constructor(
    private readonly scope: Scope,
    private readonly all: readonly NfvPolicy[],
  ) {
    this.aspects = new Map(this.of('ScalingAspects').flatMap((entity) => fixedDoc(entity, 'aspects').entries()));
    const [policy] = this.of('InstantiationLevels');
    if (!policy) return;
    const [levels, preset] = [fixedDoc(policy, 'levels').entries(), fixedDoc(policy, 'default_level')];
    const names = levels.map(([name]) => name);
    const asked = switchValue(scope, 'instantiation_level', 'The instantiation level of the VNF.', policy.doc);
    const wanted = asked ?? preset.optionalText() ?? (names.length === 1 ? names[0] : undefined);
    this.level = levels.find(([name]) => name === wanted);
    if (this.level || (wanted === undefined && scope.world.isDraft) || names.length === 0) return;
    policy.doc.fail(
      wanted === undefined
        ? 'There are several levels, and no default_level'
        : `There is no instantiation level "${wanted}"`,
      `Give -P instantiation_level=NAME, one of ${names.join(', ')}.`,
    );
  }

  private of(kind: Kind, target?: Node): Entity[] {
    return this.all
      .filter((each) => each.kind === kind && (!target || each.targets.includes(target)))
      .map(({ entity }) => entity);
  }

  private initialDelta(kind: Kind, target: Node): Doc | undefined {
    return this.of(kind, target).map((entity) => fixedDoc(entity, 'initial_delta'))[0];
  }

  private atLevel(kind: Kind, target: Node): Doc | undefined {
    const [name] = this.level ?? [];
    if (name === undefined) return undefined;
    return this.of(kind, target)
      .map((entity) => fixedDoc(entity, 'levels').get(name))
      .find(({ isSet }) => isSet);
  }

  bitrateOf(link: Node): number | undefined {
    const level =
      this.atLevel('VirtualLinkInstantiationLevels', link) ?? this.initialDelta('VirtualLinkBitrateInitialDelta', link);
    return numberOf(level?.get('bitrate_requirements').get('leaf').value);
  }

  /** The aspect that scales a VDU, and how many instances one step adds. */
  private stepOf(vdu: Node): { name: string; aspect: Doc; increment: number } | undefined {
    const [policy, another] = this.of('VduScalingAspectDeltas', vdu);
    another?.doc.unsupported('a VDU that two aspects scale');
    const [named, deltas] = ['aspect', 'deltas'].map((name) => policy && fixedDoc(policy, name));
    if (!named?.isSet || !deltas?.isSet) return undefined;
    const name = named.text();
    const aspect =
      this.aspects.get(name) ?? named.fail(`There is no aspect "${name}"`, suggest(name, this.aspects.keys()));
    const steps = aspect.get('step_deltas').items();
    const sizes = steps.map(
      (step) => instancesIn(deltas.get(step.text())) ?? step.fail(`"${vdu.name}" has no delta "${step.text()}"`),
    );
    const [increment = 0, other] = new Set(
      steps.length > 0 ? sizes : deltas.entries().map(([, each]) => instancesIn(each)),
    );
    if (other !== undefined) aspect.unsupported('scaling steps of different sizes');
    return { name, aspect, increment };
  }

  /** `undefined` for a VDU of which there is always exactly one. */
  scalingOf(vdu: Node): Scaling | undefined {
    const profile = fixedDoc(vdu, 'vdu_profile');
    const [fewest = 1, most = Infinity] = ['min', 'max'].map((end) =>
      numberOf(profile.get(`${end}_number_of_instances`).value),
    );
    const base = instancesIn(this.initialDelta('VduInitialDelta', vdu)) ?? fewest;
    const step = this.stepOf(vdu);
    const { name = vdu.name, aspect = vdu.doc, increment = 0 } = step ?? {};
    const steps = numberOf(this.level?.[1].get('scale_info').get(name).get('scale_level').value) ?? 0;
    const initial = instancesIn(this.atLevel('VduInstantiationLevels', vdu)) ?? base + steps * increment;
    if (initial < fewest || initial > most)
      profile.fail(`"${vdu.name}" would start with ${initial} instances, which its vdu_profile does not allow`);
    if (!step && initial === 1) return undefined;
    const top = base + (numberOf(aspect.get('max_scale_level').value) ?? 0) * increment;
    const [min, max] = step
      ? [Math.min(Math.max(base, fewest), initial), Math.max(Math.min(top, most), initial)]
      : [initial, initial];
    const { scope } = this;
    return { id: scope.idOf(name), name, doc: aspect, scope, targets: [vdu], min, max, initial, increment };
  }
}

/** The VDUs of one aspect share a group, each member of which has one instance of each. */
function addScaling(scaling: Scaling, { scalings }: Policies): void {
  const index = scalings.findIndex(({ id }) => id === scaling.id);
  const shared = scalings[index];
  if (!shared) return void scalings.push(scaling);
  if ((['min', 'max', 'initial', 'increment'] as const).some((key) => shared[key] !== scaling[key]))
    scaling.doc.unsupported(
      'an aspect whose VDUs differ in their numbers of instances',
      'Give each VDU an aspect of its own.',
    );
  scalings[index] = { ...shared, targets: [...shared.targets, ...scaling.targets] };
}

export function addNfvPolicies(scope: Scope, policies: Policies): void {
  const { findings } = scope.world;
  const all = scope.doc
    .get('policies')
    .named()
    .flatMap(([name, doc]) => findings.attempt(() => read(name, doc, scope)) ?? []);
  const sizes = findings.attempt(() => new Sizes(scope, all));
  for (const node of scope.nodes.filter(({ isNfv }) => isNfv)) {
    findings.attempt(() => {
      const scaling = node.kind === 'server' ? sizes?.scalingOf(node) : undefined;
      if (scaling) addScaling(scaling, policies);
      const bitrate = node.kind === 'network' ? sizes?.bitrateOf(node) : undefined;
      if (bitrate !== undefined) policies.bitrates.set(node, bitrate);
    });
  }
  for (const policy of all) {
    if (policy.kind.endsWith('AffinityRule')) findings.attempt(() => addPlacement(policy, policies));
    if (policy.kind === 'SecurityGroupRule') findings.attempt(() => addSecurityRule(policy, policies));
  }
}
