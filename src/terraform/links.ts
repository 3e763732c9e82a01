// Turns the ids, addresses and secrets in a deployment's values into references and parameters.
import { isIP } from 'node:net';
import { type Step, sharedDepth, stepsOf } from './address.js';
import { blocks, type Id } from './counterpart.js';
import { Names, Parameter, Reference, type Resource } from './draft.js';
import { LOOKUP_KINDS } from './provider/index.js';
import { idOfSource } from './selection.js';
import type { Attributes, State, StateResource } from './state.js';

/** An id that nothing else could be mistaken for, unlike the name of a key pair. */
export const isOpaque = (text: string): boolean => /[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}$/.test(text);

type Path = readonly (string | number)[];

/** The ids and addresses that the cloud chose for a resource, each with the attribute that gives it. */
function chosenByCloud({ type }: Resource, given: Attributes): [unknown, Path][] {
  const only = (addresses: unknown[], path: Path): [unknown, Path][] =>
    addresses.length === 1 ? [[addresses[0], path]] : [];
  const own = (...names: string[]): [unknown, Path][] => names.map((name) => [given[name], [name]]);
  if (type === 'OS::Neutron::FloatingIP') return [[given.address, ['floating_ip_address']]];
  if (type === 'OS::Neutron::Port') return only(blocks(given.all_fixed_ips), ['fixed_ips', 0, 'ip_address']);
  if (type === 'OS::Octavia::LoadBalancer') return own('vip_address', 'vip_port_id');
  if (type === 'OS::Barbican::Order') return own('secret_ref', 'container_ref');
  if (type !== 'OS::Nova::Server') return [];
  const addresses = blocks(given.network).flatMap(({ fixed_ip_v4, fixed_ip_v6 }) => [fixed_ip_v4, fixed_ip_v6]);
  return only(addresses.filter(Boolean), ['first_address']);
}

export class Links {
  /** Those that something refers to. */
  readonly lookUps = new Map<StateResource, Resource>();
  private readonly byId = new Map<string, Reference>();
  private readonly byAddress = new Map<string, Reference[]>();
  private readonly sources = new Map<string, StateResource[]>();
  private readonly secrets = new Map<string, Parameter>();
  private readonly parameterNames: Names;

  constructor({ dataSources }: State, takenNames: readonly string[]) {
    this.parameterNames = new Names(...takenNames);
    for (const source of dataSources.filter(({ type }) => LOOKUP_KINDS.has(type)))
      this.sources.set(idOfSource(source), [...(this.sources.get(idOfSource(source)) ?? []), source]);
  }

  /** Makes a resource the target of its id, and of what the cloud chose for it. */
  add(resource: Resource, attributes: Attributes): void {
    const { type, physicalId = '' } = resource;
    const key = isOpaque(physicalId) ? physicalId : `${type} ${physicalId}`;
    if (!this.byId.has(key)) this.byId.set(key, new Reference(resource));
    for (const [value, path] of chosenByCloud(resource, attributes)) {
      const [text, reference] = [String(value), new Reference(resource, path)];
      if (isIP(text)) this.byAddress.set(text, [...(this.byAddress.get(text) ?? []), reference]);
      else if (isOpaque(text) && !this.byId.has(text)) this.byId.set(text, reference);
    }
  }

  toResource({ value, type }: Id): Reference | undefined {
    return this.byId.get(type ? `${type} ${value}` : value);
  }

  /** A port outranks the server that it is in. Separate networks may have the same address, which then means nothing. */
  toAddress(text: string): Reference | undefined {
    const all = this.byAddress.get(text) ?? [];
    const ports = all.filter(({ target }) => target.type === 'OS::Neutron::Port');
    const [first, second] = ports.length > 0 && all.length <= 2 ? ports : all;
    return second ? undefined : first;
  }

  /** The look-up for the data source that found this id nearest to `from`. `name` is given if it finds just that. */
  toLookUp(id: string, from: readonly Step[], name?: unknown): Reference | undefined {
    const nearness = ({ address }: StateResource): number => {
      const steps = stepsOf(address);
      const shared = sharedDepth(steps, from);
      return shared === steps.length - 1 ? shared : -steps.length;
    };
    const [source] = (this.sources.get(id) ?? []).toSorted((a, b) => nearness(b) - nearness(a));
    const kind = LOOKUP_KINDS.get(source?.type ?? '');
    // A look-up fails when its thing is gone, and old images go while their servers run.
    if (!source || !kind || (kind === 'image' && name === undefined)) return undefined;
    const lookUp = this.lookUps.get(source) ?? {
      steps: stepsOf(source.address),
      type: 'Convect::Lookup',
      noun: kind,
      properties: { kind, filters: name === undefined ? { id } : { name } },
      ignored: [],
      after: new Set(),
      earlier: new Set(),
    };
    this.lookUps.set(source, lookUp);
    return new Reference(lookUp);
  }

  /** One parameter serves wherever the same value stands. */
  toSecret(value: unknown, name: string, description: string, innerName = name): Parameter {
    const key = JSON.stringify(value);
    const parameter =
      this.secrets.get(key) ?? new Parameter(this.parameterNames.take(name), value, description, innerName, true);
    this.secrets.set(key, parameter);
    return parameter;
  }
}
