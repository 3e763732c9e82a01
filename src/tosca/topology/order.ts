// Which nodes come before which.
import { type Node, type Requirement, Scope } from './entities.js';
import { operationsOf } from './operations.js';

/** The nodes of the solution: those that are written, and of the others those that were chosen. */
export function chosenNodes(scope: Scope): Node[] {
  const targets = new Set(scope.nodes.flatMap(({ requirements }) => requirements.map(({ target }) => target?.node)));
  const nodes = scope.nodes.filter((node) => !node.addedFor || targets.has(node));
  return nodes.flatMap((node) => [node, ...(node.substitute instanceof Scope ? chosenNodes(node.substitute) : [])]);
}

/** What a node waits for. A substitute's nodes wait for what the node that they stand for does. */
export function awaitedBy(node: Node): Requirement[] {
  // A port is made before the server that it is bound to.
  const own = node.requirements.filter(({ target, type }) => target && !type.actsAs('network.BindsTo'));
  return node.scope.outer ? [...own, ...awaitedBy(node.scope.outer)] : own;
}

type Edge = readonly [to: Node, through?: Requirement];

/** Among nodes that deploy nothing, a cycle does no harm. */
const isIdle = ([node, through]: Edge): boolean =>
  node.kind === 'software' &&
  !through?.isHosting &&
  [node, ...node.requirements].every((each) => operationsOf(each).size === 0);

/** The nodes with each after all that it waits for, or the requirements of a cycle. */
export function inOrder(nodes: readonly Node[]): { order: Node[] } | { cycle: Requirement[] } {
  const edges = new Map(
    nodes.map((node) => [node, awaitedBy(node).map((each): Edge => [each.target?.node as Node, each])]),
  );
  for (const node of nodes) {
    if (node.scope.outer) edges.get(node.scope.outer)?.push([node]);
    for (const link of node.links('network.BindsTo')) edges.get(link.target.node)?.push([node, link]);
  }
  const order = new Set<Node>();
  const open = new Set<Node>();
  for (const start of nodes) {
    const trail: Edge[] = order.has(start) ? [] : [[start]];
    for (let top = trail.at(-1); top; top = trail.at(-1)) {
      open.add(top[0]);
      const next = edges.get(top[0])?.shift();
      if (!next) {
        order.add(top[0]);
        trail.pop();
      } else if (!order.has(next[0])) {
        const from = open.has(next[0]) ? trail.findIndex(([node]) => node === next[0]) : -1;
        const cycle = from < 0 ? undefined : [...trail.slice(from + 1), next];
        if (!cycle) trail.push(next);
        else if (!cycle.every(isIdle)) return { cycle: cycle.flatMap(([, through]) => through ?? []) };
      }
    }
  }
  return { order: [...order] };
}
