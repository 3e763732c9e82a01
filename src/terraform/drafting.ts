// Joins what an import has read from the cloud with what only Terraform's state knows.
import { type Step, sharedDepth, stepsOf, withoutKeys } from './address.js';
import { Id, type Read, Sensitive } from './counterpart.js';
import { type Draft, isPlainMap, mapLeaves, Parameter, Reference, type Resource, targetsIn } from './draft.js';
import { isOpaque, Links } from './links.js';
import { COUNTERPARTS } from './provider/index.js';
import { type Chosen, isRead, type Selection } from './selection.js';
import type { Attributes, State, StateResource } from './state.js';

interface Definition {
  readonly type: string;
  readonly properties?: Attributes;
  readonly depends_on?: readonly string[];
  readonly lifecycle?: { readonly ignore: readonly string[] };
}

/** An import's answer: one flat template, and what it knows of each resource in it. */
export interface Imported {
  readonly template: {
    readonly parameters?: Readonly<Record<string, { readonly default: string; readonly description: string }>>;
    readonly resources: Readonly<Record<string, Definition>>;
  };
  readonly resources: readonly { readonly name: string; readonly physical_id: string }[];
  readonly relations: Readonly<
    Record<
      string,
      { address?: string; noun: string; sharesId: boolean; after: readonly string[]; notices: readonly string[] }
    >
  >;
  readonly outsiders: Readonly<Record<string, string>>;
}

/** By type, the properties in which an address is that of another resource, and not one to ask for. */
const LEADS_TO: Readonly<Record<string, string>> = {
  'OS::Octavia::PoolMember': 'address',
  'OS::Designate::RecordSet': 'records',
  'OS::Neutron::FloatingIPPortForward': 'internal_ip_address',
};
/** What the provider and the types spell alike, so that a difference means a change behind Terraform's back. */
const COMPARED = ['name', 'size'];
const IPV4 = /(?<![\d.])\d+(?:\.\d+){3}(?!\.?\d)/g;

const isBlank = (value: unknown): boolean =>
  value === undefined ||
  value === null ||
  value === '' ||
  ((Array.isArray(value) || isPlainMap(value)) && !Object.keys(value).length);

/** A state has null or an empty value for all that was not set. Only blocks are tidied, since a user's maps may hold such values. */
function withoutBlanks(given: Attributes): Record<string, unknown> {
  const tidy = (value: unknown): unknown =>
    Array.isArray(value) ? value.map((item) => (isPlainMap(item) ? withoutBlanks(item) : item)) : value;
  return Object.fromEntries(
    Object.entries(given).flatMap(([name, value]) => (isBlank(value) ? [] : [[name, tidy(value)]])),
  );
}

const nounOf = ({ type }: StateResource): string => type.replace(/^openstack_[a-z]+_|_v\d+$/g, '');
const labelOf = ({ steps }: Resource): string =>
  steps.flatMap(({ name, key }) => (key === undefined ? [name] : [name, key])).join('_');

const newResource = (given: Pick<Resource, 'steps' | 'type' | 'noun' | 'physicalId'>): Resource => ({
  ...given,
  properties: {},
  ignored: [],
  after: new Set(),
  earlier: new Set(),
});

function checkCurrent({ address, attributes }: StateResource, properties: Attributes = {}): void {
  const differs = (name: string): boolean =>
    Boolean(attributes[name] && properties[name]) &&
    String(attributes[name]).toLowerCase() !== String(properties[name]).toLowerCase();
  const changed = COMPARED.find(differs);
  if (changed)
    throw new Error(
      `That state is out of date: ${address} has another ${changed} in the cloud. Run "terraform apply -refresh-only" first.`,
    );
}

class Drafter {
  readonly notices: string[] = [];
  private readonly links: Links;
  /** By name in the imported template. */
  private readonly read = new Map<string, Resource>();
  private readonly origins = new Map<Resource, Chosen>();
  private readonly parameters = new Map<string, Parameter>();
  /** Texts that are sensitive anywhere in the state. Numbers are so only in their own resource, since they recur by chance. */
  private readonly secretTexts: ReadonlySet<unknown>;

  constructor(
    private readonly state: State,
    private readonly selection: Selection,
    private readonly imported: Imported,
  ) {
    this.links = new Links(state, Object.keys(imported.outsiders));
    const marked = [...state.resources, ...state.dataSources].flatMap(({ sensitive }) => sensitive);
    this.secretTexts = new Set(marked.filter((value) => typeof value === 'string'));
  }

  draft(): Draft {
    this.declareResources();
    for (const [name, resource] of this.read) this.fillFromCloud(name, resource);
    for (const [resource, origin] of this.origins) this.fillFromState(resource, origin);
    this.keepTerraformsOrder();
    const outputs = Object.entries(this.state.outputs).map(([name, { value = null, sensitive }]) => [
      name,
      sensitive && value !== null
        ? this.links.toSecret(value, name, `The output ${name}.`)
        : mapLeaves(value, (leaf) => this.inOutput(leaf, name)),
    ]);
    // The cloud lists things in any order, and the state has Terraform's.
    const places = new Map(this.selection.chosen.map((each, at) => [each, at]));
    const placeOf = (resource: Resource): number => places.get(this.origins.get(resource) as Chosen) ?? places.size;
    const own = [...new Set([...this.read.values(), ...this.origins.keys()])].sort((a, b) => placeOf(a) - placeOf(b));
    const resources = [...this.links.lookUps.values(), ...own];
    for (const resource of resources) this.hideSecrets(resource);
    return { resources, outputs: Object.fromEntries(outputs) };
  }

  private declareResources(): void {
    const { template, relations, resources } = this.imported;
    const chosen = new Map(this.selection.chosen.map((each) => [each.resource.address, each]));
    const declare = (origin: Chosen, physicalId: string, ownsId: boolean): Resource => {
      const { resource: given, form } = origin;
      const resource = newResource({ steps: stepsOf(given.address), type: form.type, noun: nounOf(given), physicalId });
      this.origins.set(resource, origin);
      if (ownsId) this.links.add(resource, given.attributes);
      if (form.notice) this.notices.push(`${given.address}: ${form.notice}`);
      return resource;
    };
    for (const { name, physical_id } of resources) {
      const origin = chosen.get(relations[name]?.address ?? '');
      if (origin) this.read.set(name, declare(origin, physical_id, !relations[name]?.sharesId));
    }
    // A part that stands alone, such as a server's interface, has no id that others could mean.
    for (const origin of chosen.values())
      if (!isRead(origin.form))
        declare(origin, String(origin.form.physicalId), !COUNTERPARTS.get(origin.resource.type)?.partOf);

    // A link that the state lacks, such as a router's routes, is named after the first thing that it joins.
    for (const { name, physical_id } of resources.filter((each) => !this.read.has(each.name))) {
      const { type, properties } = template.resources[name] as Definition;
      const noun = relations[name]?.noun.replace(/^.* /, '') ?? '';
      const [owner] = Object.values(properties ?? {}).flatMap(
        (value) => this.read.get(String((value as Attributes)?.get_resource)) ?? [],
      );
      const own: Step = { name: `${owner?.steps.at(-1)?.name ?? ''}_${noun}`, block: name, address: name };
      const steps = [...(owner?.steps.slice(0, -1) ?? []), own];
      this.read.set(name, newResource({ steps, type, noun, physicalId: physical_id }));
    }
  }

  private fillFromCloud(name: string, resource: Resource): void {
    const { properties = {}, depends_on = [], lifecycle } = this.imported.template.resources[name] as Definition;
    const { after = [], notices = [] } = this.imported.relations[name] ?? {};
    const origin = this.origins.get(resource);
    const more = (origin?.form as Read | undefined)?.more ?? {};
    if (origin) checkCurrent(origin.resource, properties);
    resource.properties = this.fromTemplate(properties, resource) as Record<string, unknown>;
    resource.ignored = (lifecycle?.ignore ?? []).filter((property) => !(property in more));
    for (const other of [...depends_on, ...after]) resource.after.add(this.read.get(other) as Resource);
    const isSupplied = lifecycle && resource.ignored.length === 0;
    for (const text of isSupplied ? [] : notices)
      this.notices.push(`${origin?.resource.address ?? labelOf(resource)}: ${text}`);

    const leading = LEADS_TO[resource.type] ?? '';
    if (leading in properties)
      resource.properties[leading] = mapLeaves(
        properties[leading],
        (leaf) => this.links.toAddress(String(leaf)) ?? leaf,
      );
  }

  private fromTemplate(value: unknown, holder: Resource): unknown {
    if (Array.isArray(value)) return value.map((item) => this.fromTemplate(item, holder));
    if (!isPlainMap(value)) return value;
    const [name, ...path] = [value.get_resource ?? value.get_attr].flat() as string[];
    const target = this.read.get(name ?? '');
    if (target) return new Reference(target, path);
    if (Object.hasOwn(this.imported.outsiders, String(value.get_param)))
      return this.outside(String(value.get_param), holder);
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, this.fromTemplate(member, holder)]));
  }

  /** What the import took for an outsider may be a resource that only the state describes, or a data source's. */
  private outside(name: string, { steps }: Resource): Reference | Parameter {
    const id = this.imported.outsiders[name] as string;
    const { default: given = id, description = '' } = this.imported.template.parameters?.[name] ?? {};
    const found =
      this.links.toResource(new Id(id)) ??
      this.links.toLookUp(id, steps, given !== id || !isOpaque(id) ? given : undefined);
    if (found) return found;
    if (this.secretTexts.has(given) || this.secretTexts.has(id))
      return this.links.toSecret(given, 'existing', description);
    if (!this.parameters.has(name))
      this.parameters.set(name, new Parameter(name, given, description, description.replace(/^An existing |\.$/g, '')));
    return this.parameters.get(name) as Parameter;
  }

  private fillFromState(resource: Resource, { form }: Chosen): void {
    const given = withoutBlanks(isRead(form) ? (form.more ?? {}) : form.properties);
    const linked = mapLeaves(given, (leaf) =>
      leaf instanceof Id
        ? (this.links.toResource(leaf) ?? this.links.toLookUp(leaf.value, resource.steps) ?? leaf.value)
        : leaf,
    );
    Object.assign(resource.properties, linked);
    if (!isRead(form)) resource.ignored = form.ignored ?? [];
  }

  private hideSecrets(resource: Resource): void {
    const { address = labelOf(resource), sensitive = [] } = this.origins.get(resource)?.resource ?? {};
    const hidden = mapLeaves(resource.properties, (leaf, key) => {
      const value = leaf instanceof Sensitive ? leaf.value : leaf;
      const isSecret = leaf instanceof Sensitive || this.secretTexts.has(leaf) || sensitive.includes(leaf as number);
      return isSecret
        ? this.links.toSecret(value, `${labelOf(resource)}_${key}`, `A sensitive value of ${address}.`, key)
        : leaf;
    });
    resource.properties = hidden as Record<string, unknown>;
  }

  private inOutput(leaf: unknown, output: string): unknown {
    if (typeof leaf !== 'string') return leaf;
    if (this.secretTexts.has(leaf)) return this.links.toSecret(leaf, output, `A part of the output ${output}.`);
    const whole = this.links.toResource(new Id(leaf)) ?? this.links.toAddress(leaf);
    if (whole) return whole;
    const params: Record<string, Reference> = {};
    const template = leaf.replace(IPV4, (address) => {
      const [reference, name] = [this.links.toAddress(address), `$address${Object.keys(params).length + 1}$`];
      if (reference) params[name] = reference;
      return reference ? name : address;
    });
    return template === leaf ? (this.links.toLookUp(leaf, []) ?? leaf) : { str_replace: { template, params } };
  }

  private keepTerraformsOrder(): void {
    const byBlock = new Map<string, Resource[]>();
    for (const [resource, origin] of this.origins) {
      const block = withoutKeys(origin.resource.address);
      byBlock.set(block, [...(byBlock.get(block) ?? []), resource]);
    }
    for (const [resource, origin] of this.origins) {
      const referred = new Set(targetsIn(resource.properties));
      for (const block of origin.resource.dependencies) {
        const instances = byBlock.get(withoutKeys(block)) ?? [];
        // A state does not say which instances are meant. They are those referred to, or else those in the same module.
        const isElsewhere = ({ steps }: Resource): boolean => {
          const depth = sharedDepth(steps, resource.steps);
          return steps[depth]?.block === resource.steps[depth]?.block;
        };
        if (instances.some((each) => referred.has(each))) continue;
        for (const each of instances) if (!isElsewhere(each)) resource.earlier.add(each);
      }
    }
  }
}

/** Throws if the state is out of date. */
export function draftOf(state: State, selection: Selection, imported: Imported): Draft & { notices: string[] } {
  const drafter = new Drafter(state, selection, imported);
  return { ...drafter.draft(), notices: drafter.notices };
}
