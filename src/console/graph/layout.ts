// Where each resource is drawn. An open group or nested stack is a box with a layout of its own inside.

import { Graph, layout } from '@dagrejs/dagre';
import type { ResourceReport } from '../../app/index.js';
import { inOrder, type Members } from './model.js';

export interface Size {
  readonly width: number;
  readonly height: number;
}

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Box extends Point, Size {
  readonly path: string;
}

export interface Edge {
  readonly from: string;
  readonly to: string;
  /** Absent in a grid, which has no room to route edges. */
  readonly bends?: readonly Point[];
}

export interface Drawing extends Size {
  /** A box comes before those inside it. */
  readonly boxes: readonly Box[];
  readonly edges: readonly Edge[];
}

const NODE: Size = { width: 212, height: 52 };
const PADDING = 14;
const GAP = 22;
/** dagre's time grows fast with size, and with the number of ranks that edges cross. Past these, a grid serves. */
export const MAX_LAYERED = { nodes: 80, edges: 160 };

type Sized = Size & { readonly resource: ResourceReport };

function layered(items: readonly Sized[], edges: readonly Edge[]): Drawing {
  const graph = new Graph();
  graph.setGraph({ rankdir: 'LR', nodesep: 18, ranksep: 52, edgesep: 12 });
  // Numbers, since dagre keeps its nodes as the members of plain objects.
  const ids = new Map(items.map(({ resource }, index) => [resource.path, String(index)]));
  const idOf = (path: string): string => ids.get(path) ?? '';
  for (const { resource, width, height } of items) graph.setNode(idOf(resource.path), { width, height });
  for (const { from, to } of edges) graph.setEdge(idOf(from), idOf(to), {});
  layout(graph);
  const boxes = items.map(({ resource: { path }, width, height }) => {
    const { x, y } = graph.node(idOf(path));
    return { path, x: x - width / 2, y: y - height / 2, width, height };
  });
  const routed = edges.map((edge) => {
    const points: Point[] = graph.edge(idOf(edge.from), idOf(edge.to)).points;
    // Every second point is in a rank that the edge crosses.
    return { ...edge, bends: points.slice(1, -1).filter((_, index) => index % 2 === 1) };
  });
  return { width: graph.graph().width, height: graph.graph().height, boxes, edges: routed };
}

function grid(items: readonly Sized[], edges: readonly Edge[], room: number): Drawing {
  let [x, y, width, height] = [0, 0, 0, 0];
  const boxes = items.map(({ resource: { path }, ...size }) => {
    if (x > 0 && x + size.width > room) [x, y] = [0, height + GAP / 2];
    const box = { path, x, y, ...size };
    [width, height] = [Math.max(width, x + size.width), Math.max(height, y + size.height)];
    x += size.width + GAP;
    return box;
  });
  return { width, height, boxes, edges };
}

const moved = <T extends Point>(point: T, by: Point): T => ({ ...point, x: point.x + by.x, y: point.y + by.y });

/** `room` is the width that a grid may fill. */
export function draw(members: Members, open: ReadonlySet<string>, room: number, holder = ''): Drawing {
  const resources = inOrder(members.get(holder) ?? []);
  const inner = new Map<string, Drawing>();
  const items = resources.map((resource): Sized => {
    if (!open.has(resource.path) || !members.has(resource.path)) return { resource, ...NODE };
    const nested = draw(members, open, room - 2 * PADDING, resource.path);
    inner.set(resource.path, nested);
    return { resource, width: nested.width + 2 * PADDING, height: nested.height + NODE.height + 2 * PADDING };
  });
  const edges = resources.flatMap(({ path, required_by }) => required_by.map((to) => ({ from: path, to })));
  const isLayered = edges.length > 0 && edges.length <= MAX_LAYERED.edges && items.length <= MAX_LAYERED.nodes;
  const own = isLayered ? layered(items, edges) : grid(items, edges, room);

  const corner = ({ x, y }: Box): Point => ({ x: x + PADDING, y: y + NODE.height + PADDING });
  const boxes = own.boxes.flatMap((box) => [
    box,
    ...(inner.get(box.path)?.boxes ?? []).map((each) => moved(each, corner(box))),
  ]);
  const innerEdges = own.boxes.flatMap((box) =>
    (inner.get(box.path)?.edges ?? []).map((edge) => ({
      ...edge,
      bends: edge.bends?.map((point) => moved(point, corner(box))),
    })),
  );
  return { ...own, boxes, edges: [...own.edges, ...innerEdges] };
}

/** An SVG path from the right side of one box to the left side of another. */
export function curve(from: Box, to: Box, bends: readonly Point[] = []): string {
  const side = ({ y }: Box): number => y + NODE.height / 2;
  let last = { x: from.x + from.width, y: side(from) };
  let path = `M${last.x} ${last.y}`;
  const reach = (next: Point): void => {
    const pull = Math.max(GAP / 2, Math.min(60, Math.abs(next.x - last.x) / 2));
    path += `C${last.x + pull} ${last.y} ${next.x - pull} ${next.y} ${next.x} ${next.y}`;
  };
  for (const { x, y } of bends) {
    reach({ x: x - NODE.width / 2, y });
    last = { x: x + NODE.width / 2, y };
    path += `H${last.x}`;
  }
  reach({ x: to.x - 1, y: side(to) });
  return path;
}

export const areNeighbours = (from: Box, to: Box): boolean => from.y === to.y && to.x === from.x + from.width + GAP;
