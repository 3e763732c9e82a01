// Where each node may end up, and the policies that rest on that.
import { hostsOf, mappedTarget, type Node, type Requirement, Scope, type Target } from '../topology/entities.js';
import type { Placement } from '../topology/policies.js';
import { ALWAYS, atMost, type Literal } from './model.js';
import { type Problem, presenceOf } from './problem.js';

type Ways = Map<Node, Literal[][]>;

function add(ways: Ways, server: Node, literals: Literal[]): void {
  ways.set(server, [...(ways.get(server) ?? []), literals]);
}

export class Seats {
  private readonly known = new Map<Node, Map<Node, Literal>>();

  constructor(private readonly problem: Problem) {}

  /** The servers on which a node may run, each with what must hold for that. */
  of(node: Node): Map<Node, Literal> {
    const seats = this.known.get(node) ?? new Map<Node, Literal>();
    if (this.known.has(node)) return seats;
    this.known.set(node, seats);
    const ways: Ways = new Map();
    const inner = node.substitutes.flatMap((scope) => (scope instanceof Scope ? scope.nodes : []));
    if (node.kind === 'server') add(ways, node, [presenceOf(this.problem, node)]);
    for (const each of inner) for (const [server, literal] of this.of(each)) add(ways, server, [literal]);
    if (node.hosting && node.kind === 'software') this.through(node.hosting, ways);
    for (const [server, lists] of ways) seats.set(server, this.problem.model.anyOf(lists));
    return seats;
  }

  private through(hosting: Requirement, ways: Ways): void {
    const options = this.problem.matches.get(hosting.outermost)?.options ?? [
      { value: hosting.target, literal: ALWAYS },
    ];
    for (const { value, literal } of options) {
      for (const host of value ? standIns(value) : [])
        for (const [server, seated] of this.of(host))
          add(ways, server, [presenceOf(this.problem, hosting.source), literal, seated]);
    }
  }

  /** For each server that a policy may cover, what must hold for each target to be on it. */
  private covered({ targets }: Placement): Ways {
    const ways: Ways = new Map();
    for (const target of targets) for (const [server, literal] of this.of(target)) add(ways, server, [literal]);
    return ways;
  }

  addPlacements(): void {
    const { model, policies } = this.problem;
    const groups: Ways = new Map();
    for (const policy of policies.placements.filter(({ rule }) => rule !== undefined)) {
      const covered = this.covered(policy);
      for (const [server, lists] of covered) add(groups, server, [model.anyOf(lists)]);
      const shared = [...covered.values()].filter(({ length }) => length > 1);
      if (policy.rule === 'anti-affinity' && shared.length > 0) {
        const rows = shared.map((lists) => atMost(1, lists.flat()));
        model.require(`${policy.id} keeps its targets on different servers`, policy.doc, rows);
      }
    }
    for (const [server, lists] of groups) {
      const text = `${server.id} can be in only one server group, so under only one placement policy`;
      if (lists.length > 1) model.require(text, server.doc, [atMost(1, lists.flat())]);
    }
  }

  /** What is scaled has a server to itself, unless the template itself puts more there. */
  addScalings(): void {
    const { model, policies, matches } = this.problem;
    for (const { id, doc, targets } of policies.scalings) {
      const scaled = new Set(targets.flatMap((target) => [target, ...hostsOf(target)]));
      const others = [...matches.keys()].filter(({ isHosting, source }) => isHosting && !scaled.has(source));
      const rows = targets
        .filter(({ kind }) => kind === 'software')
        .flatMap((target) => [...this.of(target)])
        .flatMap(([server, literal]) =>
          others
            .flatMap((each) => matches.get(each)?.options.filter(({ value }) => value?.node === server) ?? [])
            .map((option) => atMost(1, [literal, option.literal])),
        );
      if (rows.length > 0) model.require(`${id} scales a server, so nothing else may be put on it`, doc, rows);
    }
  }
}

/** The target's node, or in each of its substitutes the node that has the capability. */
function standIns(target: Target): Node[] {
  const inner = target.node.substitutes.flatMap(
    (scope) => (scope instanceof Scope && mappedTarget(scope, target.capability)) || [],
  );
  return inner.length > 0 ? inner.flatMap(standIns) : [target.node];
}
