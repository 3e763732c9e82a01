// The things of a topology: nodes, their capabilities and requirements, and the scope that holds them.
import type { Data } from '../read/data.js';
import { byName, type Doc, type Findings, pick } from '../read/doc.js';
import type { Type, Types } from '../read/types.js';

/** What all scopes share. */
export interface World {
  readonly types: Types;
  readonly findings: Findings;
  /** The values that were given for the main template's inputs. */
  readonly given: ReadonlyMap<string, Data>;
  /** The inputs whose values the stack has, but hides. */
  readonly withheld: readonly string[];
  /** The inputs on which a choice, or the shape of the HOT, rests. */
  readonly fixedInputs: Set<string>;
  /** The values that were given for Convect's own switches, such as `instantiation_level`. Each becomes a parameter. */
  readonly switches: Map<string, { readonly value: string; readonly description: string; readonly doc: Doc }>;
  /** Only checking, so inputs need no values. */
  readonly isDraft: boolean;
  /** Set while HOT is written. */
  stack?: {
    /** `reader` is the operation whose input asks. */
    attribute(entity: Entity, name: string, reader?: object): Data | undefined;
    operationOutput(entity: Entity, operation: string, output: string): Data | undefined;
    /** Where an artifact is on its server. */
    artifactPath(entity: Entity, name: string, doc: Doc, reader?: object): string;
  };
}

/** One use of a service template: the main one, or one that may stand in for a node. */
export class Scope {
  /** Several to a name where a template has a `count`. */
  readonly templates = new Map<string, Node[]>();
  /** With the servers that the solver may add. */
  readonly nodes: Node[] = [];

  constructor(
    readonly world: World,
    readonly doc: Doc,
    readonly outer?: Node,
  ) {}

  get mappings(): Doc {
    return this.doc.get('substitution_mappings');
  }

  /** Unique over all scopes. */
  idOf(name: string): string {
    return (this.outer ? `${this.outer.id}_${name}` : name).replace(/[/\p{Cc}]/gu, '_');
  }
}

/** Whatever has a type and properties. */
export class Entity {
  constructor(
    readonly name: string,
    readonly type: Type,
    readonly scope: Scope,
    /** What assigns its values. The first is where errors point. */
    readonly docs: readonly [Doc, ...Doc[]],
    /** Definitions that refine those of its type. */
    private readonly refinements: readonly Doc[] = [],
  ) {}

  get doc(): Doc {
    return this.docs[0];
  }

  /** What SELF means in its values. */
  get self(): Entity {
    return this;
  }

  definitions(section: string): Map<string, Doc[]> {
    const own = this.type.definitions(section);
    const refined = this.refinements.flatMap((doc) => doc.get(section).named());
    if (refined.length === 0) return own;
    return byName([...refined, ...[...own].flatMap(([name, docs]) => docs.map((doc) => [name, doc] as const))]);
  }

  assigned(section: string, name: string): Doc | undefined {
    return pick(
      this.docs.map((doc) => doc.get(section)),
      name,
    );
  }
}

export class Capability extends Entity {
  constructor(
    name: string,
    type: Type,
    readonly node: Node,
    readonly layers: readonly Doc[],
  ) {
    const [first = node.doc, ...rest] = node.docs.map((doc) => doc.get('capabilities').get(name));
    super(name, type, node.scope, [first, ...rest], layers);
  }

  override get self(): Entity {
    return this.node;
  }
}

/** A published template, by its name and the type that it stands for. */
export interface Provider {
  readonly name: string;
  readonly type: string;
  readonly isDefault: boolean;
  /** The user asked for it. */
  readonly isAsked: boolean;
}

/** The nodes that become resources of their own, by their normative types. */
const NATIVE = {
  server: 'Abstract.Compute',
  volume: 'Storage.BlockStorage',
  container: 'Storage.ObjectStorage',
  network: 'network.Network',
  port: 'network.Port',
  balancer: 'LoadBalancer',
} as const;

export class Node extends Entity {
  id = this.scope.idOf(this.name);
  index = 0;
  readonly capabilities = new Map<string, Capability>();
  readonly requirements: Requirement[] = [];
  /** What may stand in for it. With any, it is abstract. */
  readonly substitutes: (Scope | Provider)[] = [];
  substitute?: Scope | Provider;
  /** For a server that the solver may add: the requirement that calls for it. */
  addedFor?: Requirement;

  get nativeKind(): keyof typeof NATIVE | undefined {
    const kinds = Object.keys(NATIVE) as (keyof typeof NATIVE)[];
    return kinds.find((kind) => this.type.actsAs(NATIVE[kind]));
  }

  get kind(): keyof typeof NATIVE | 'abstract' | 'software' {
    return this.substitutes.length > 0 ? 'abstract' : (this.nativeKind ?? 'software');
  }

  /** Whether it is a server, a volume, a network or a port by a type of SOL001. */
  get isNfv(): boolean {
    const { nativeKind } = this;
    return nativeKind !== undefined && !this.type.is(NATIVE[nativeKind]);
  }

  get hosting(): Requirement | undefined {
    return this.requirements.find(({ isHosting }) => isHosting);
  }

  /** The requirements of this relationship type that have a target. */
  links(relationship: string): (Requirement & { target: Target })[] {
    return this.requirements.filter(
      (each): each is Requirement & { target: Target } => each.target !== undefined && each.type.actsAs(relationship),
    );
  }
}

export interface Target {
  readonly node: Node;
  readonly capability?: Capability;
}

/** A requirement of a node, and the relationship that it becomes. */
export class Requirement extends Entity {
  source!: Node;
  /** As the template assigns it; unset where only the type calls for it. */
  assignment!: Doc;
  layers: readonly Doc[] = [];
  candidates: Target[] = [];
  isOptional = false;
  /** The requirement of the substituted node that this one answers to. */
  follows?: Requirement;
  chosen?: Target;

  /** The one for which a target is chosen. */
  get outermost(): Requirement {
    return this.follows?.outermost ?? this;
  }

  get target(): Target | undefined {
    return this.outermost.chosen;
  }

  get isHosting(): boolean {
    return this.type.is('HostedOn') || this.name === 'host';
  }
}

/** What a capability of a substituted node is, in one of its substitutes. */
export function mappedTarget(scope: Scope, capability: Capability | undefined): Target | undefined {
  const mapping = capability && scope.mappings.get('capabilities').get(capability.name).short('mapping');
  if (!mapping?.isSet) return undefined;
  const [name, inner] = [mapping.get(0).text(), mapping.get(1).text()];
  const node = scope.templates.get(name)?.[0] ?? mapping.fail(`There is no node "${name}"`);
  return { node, capability: node.capabilities.get(inner) ?? mapping.fail(`"${name}" has no capability "${inner}"`) };
}

/** The target itself, or what stands in for it. */
export function concrete(target: Target): Target {
  const { substitute } = target.node;
  const inner = substitute instanceof Scope ? mappedTarget(substitute, target.capability) : undefined;
  return inner ? concrete(inner) : target;
}

/** What hosts a node, the nearest first. */
export function hostsOf(node: Node): Node[] {
  const hosts = new Set<Node>();
  for (let target = node.hosting?.target; target; ) {
    const host = concrete(target).node;
    if (hosts.has(host)) break;
    hosts.add(host);
    target = host.hosting?.target;
  }
  return [...hosts];
}

export const serverOf = (node: Node): Node | undefined =>
  [node, ...hostsOf(node)].find(({ kind }) => kind === 'server');

/** A scope with all those below it, whether chosen or not. */
export function scopesIn(scope: Scope): Scope[] {
  const inner = scope.nodes.flatMap(({ substitutes }) => substitutes.filter((each) => each instanceof Scope));
  return [scope, ...inner.flatMap(scopesIn)];
}
