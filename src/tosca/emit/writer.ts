// What the parts that write HOT share.
import type { Data, Late } from '../read/data.js';
import type { Doc } from '../read/doc.js';
import type { Offer } from '../solve/offer.js';
import type { Solved } from '../solve/solve.js';
import { type Entity, type Node, type Scope, serverOf } from '../topology/entities.js';
import { writtenAt } from '../topology/members.js';
import { property } from '../topology/properties.js';
import { type Hot, parameter, type Resource } from './hot.js';

/** What a template may leave to whoever deploys it. An input of the same name takes its place. */
const SETTINGS = {
  private_network: 'The network of servers that have no port of their own.',
  private_subnet: 'The subnet of load balancers whose members have no network of their own.',
  public_network: 'The external network, for public addresses.',
  key_name: 'The key pair of servers that name none.',
};
export type Setting = keyof typeof SETTINGS;

export interface Draft extends Pick<Resource, 'comments' | 'parts'> {
  readonly after?: readonly string[];
  /** By default, where the node is written. */
  readonly doc?: Doc;
}

export class Writer {
  /** With the settings that were picked. */
  readonly choices: Map<string, string>;
  private readonly names = new Map<Node, string>();

  constructor(
    readonly hot: Hot,
    readonly scope: Scope,
    readonly solved: Solved,
    private readonly offer: Offer | undefined,
    readonly earlier: ReadonlyMap<string, string>,
  ) {
    this.choices = new Map(solved.choices);
    for (const node of solved.nodes) this.names.set(node, hot.reserve(node.id));
  }

  /** Of the node's main resource. */
  nameOf(node: Node): string {
    return this.names.get(node) as string;
  }

  /** With no suffix, it is the node's main resource. `host` is the node with whose server it is scaled. */
  add(
    node: Node,
    suffix: string,
    type: string,
    properties: Resource['body']['properties'],
    draft: Draft = {},
    host: Node | null = node,
  ): string {
    const name = suffix ? this.hot.reserve(`${node.id}_${suffix}`) : this.nameOf(node);
    const { after = [], doc = node.doc, ...rest } = draft;
    const body = { type, depends_on: [...after], properties };
    this.hot.resources.set(name, { ...rest, body, doc, server: host ? serverOf(host) : undefined });
    return name;
  }

  /** Properties of HOT from those of TOSCA that they are named after in `names`, with where each is written. */
  mapped(
    entity: Entity,
    names: Record<string, string>,
  ): { values: Record<string, Data | undefined>; parts: Resource['parts'] } {
    const each = <T>(read: (entity: Entity, name: string) => T): Record<string, T> =>
      Object.fromEntries(Object.entries(names).map(([key, name]) => [key, read(entity, name)]));
    return { values: each(property), parts: each(writtenAt) };
  }

  setting(name: Setting, doc: Doc): Late {
    if (!this.hot.parameters.has(name)) {
      const { networks } = this.offer ?? {};
      const offered =
        {
          private_network: networks?.private,
          private_subnet: networks?.subnets,
          public_network: networks?.public,
          key_name: [],
        }[name] ?? [];
      const usual = [this.earlier.get(name), name.split('_')[0], 'private-subnet'];
      const found =
        usual.find((each) => each !== undefined && offered.includes(each)) ??
        (offered.length === 1 ? offered[0] : undefined);
      if (found !== undefined) this.choices.set(name, found);
      const given = this.scope.world.given.get(name);
      this.hot.parameters.set(name, {
        body: { type: 'string', description: SETTINGS[name], default: given ?? found },
        doc,
      });
    }
    return parameter(name);
  }
}
