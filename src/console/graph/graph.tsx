// A stack's dependencies. Only what is in view is in the document.

import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { ResourceReport } from '../../app/index.js';
import { Problem } from '../parts/notices.js';
import { type Tone, toneOf } from '../parts/status.js';
import { stackHref } from '../routing.js';
import { noResources, type StackView } from '../stack/view.js';
import { useImplicitOrder } from './implicit-order.js';
import { areNeighbours, type Box, curve, draw } from './layout.js';
import { membersOf } from './model.js';
import { GraphNode } from './node.js';
import { useViewport } from './viewport.js';

const MARGIN = 24;
/** Drawn beyond the view, so that scrolling and the Tab key find the next nodes there. */
const OVERSCAN = 300;
const ZOOM = { min: 0.3, legible: 0.7, max: 1.6, step: 1.25 };
const TONES: Record<Tone, string> = {
  good: 'complete',
  busy: 'in progress',
  bad: 'failed',
  warn: 'suspended',
  idle: 'waiting',
};

function Legend({ resources, hasImplicit }: { resources: readonly ResourceReport[]; hasImplicit: boolean }): VNode {
  const counts = useMemo(() => {
    const byTone = new Map<string, number>();
    for (const tone of resources.map(({ status }) => toneOf(status))) byTone.set(tone, (byTone.get(tone) ?? 0) + 1);
    return byTone;
  }, [resources]);
  return (
    <div class="row legend">
      {Object.entries(TONES).map(
        ([tone, label]) =>
          counts.has(tone) && (
            <span key={tone} class={`badge ${tone}`}>
              {counts.get(tone)?.toLocaleString('en')} {label}
            </span>
          ),
      )}
      {hasImplicit && <small class="implicit muted">order that a type adds</small>}
    </div>
  );
}

export function GraphTab(stackView: StackView): VNode {
  const { stack, resources, selected } = stackView;
  const [element, setElement] = useState<HTMLElement | null>(null);
  const view = useViewport(element);
  const [open, setOpen] = useState<ReadonlySet<string>>(new Set());
  const [chosenZoom, setZoom] = useState<number>();
  const byPath = useMemo(() => new Map(resources.map((each) => [each.path, each])), [resources]);
  const { ordered, error } = useImplicitOrder(stackView, open);
  const members = useMemo(() => membersOf(ordered), [ordered]);
  // A change of status alone moves nothing.
  const shape = useMemo(() => ordered.map(({ path, required_by }) => `${path} ${required_by}`).join(), [ordered]);
  const hasImplicit = ordered.some((each, index) => each.required_by.length !== resources[index]?.required_by.length);
  const room = view.width - 2 * MARGIN;
  const drawing = useMemo(() => draw(room > 0 ? members : new Map(), open, room), [shape, open, room]);
  const boxes = useMemo(() => new Map(drawing.boxes.map((box) => [box.path, box])), [drawing]);
  const fitting = Math.min(1, room / (drawing.width || 1));
  const zoom = chosenZoom ?? Math.max(ZOOM.legible, fitting);
  const zoomBy = (factor: number): void => setZoom(Math.min(ZOOM.max, Math.max(ZOOM.min, zoom * factor)));

  function isWithin({ x, y, width, height }: Box, slack: number): boolean {
    const [left, top] = [x * zoom + MARGIN - view.x, y * zoom + MARGIN - view.y];
    const isAcross = left + width * zoom > -slack && left < view.width + slack;
    return isAcross && top + height * zoom > -slack && top < view.height + slack;
  }

  const target = boxes.get(selected ?? '');
  useEffect(() => {
    const holders = [...members.keys()].filter((path) => selected?.startsWith(`${path}/`) && !open.has(path));
    if (holders.length > 0) setOpen(new Set([...open, ...holders]));
  }, [selected]);
  useEffect(() => {
    if (target && !isWithin(target, -100))
      element?.scrollTo(target.x * zoom - view.width / 4, target.y * zoom - view.height / 3);
  }, [target?.path, room]);

  function toggle(path: string): void {
    const next = new Set(open);
    if (!next.delete(path)) next.add(path);
    setOpen(next);
  }

  const shown = drawing.boxes.filter((box) => isWithin(box, OVERSCAN));
  const inView = new Set(shown.map(({ path }) => path));
  const drawn = drawing.edges.flatMap(({ from, to, bends }) => {
    if (!bends && !(inView.has(from) && inView.has(to))) return [];
    const [start, end] = [boxes.get(from), boxes.get(to)] as [Box, Box];
    const isMarked = from === selected || to === selected;
    if (!bends && !isMarked && !areNeighbours(start, end)) return [];
    const isImplicit = hasImplicit && !byPath.get(from)?.required_by.includes(to);
    const look = `${isMarked ? 'marked' : ''}${isImplicit ? ' implicit' : ''}`;
    return <path key={`${from} ${to}`} class={look} d={curve(start, end, bends)} />;
  });

  return (
    <div class="graph card">
      <Problem error={error?.status === 0 ? undefined : error} />
      <div class="row bar">
        <Legend resources={resources} hasImplicit={hasImplicit} />
        <button type="button" class="quiet" aria-label="Zoom out" onClick={() => zoomBy(1 / ZOOM.step)}>
          −
        </button>
        <button type="button" class="quiet" onClick={() => setZoom(Math.max(ZOOM.min, fitting))}>
          Fit
        </button>
        <button type="button" class="quiet" aria-label="Zoom in" onClick={() => zoomBy(ZOOM.step)}>
          +
        </button>
      </div>
      <section class="viewport" ref={setElement} aria-label="Dependency graph">
        {resources.length === 0 && <p class="empty">{noResources(stack)}</p>}
        <div class="extent" style={{ width: `${drawing.width * zoom}px`, height: `${drawing.height * zoom}px` }}>
          <div class="canvas" style={{ transform: `scale(${zoom})` }}>
            <svg aria-hidden="true">
              <marker id="arrow" viewBox="0 0 6 6" refX="6" refY="3" markerWidth="5" markerHeight="5" orient="auto">
                <polygon points="0,0 6,3 0,6" />
              </marker>
              {drawn}
            </svg>
            {shown.map((box) => (
              <GraphNode
                key={box.path}
                box={box}
                resource={byPath.get(box.path) as ResourceReport}
                href={stackHref(stack.id, 'graph', box.path)}
                isSelected={box.path === selected}
                size={members.get(box.path)?.length ?? 0}
                isOpen={open.has(box.path)}
                onToggle={() => toggle(box.path)}
              />
            ))}
          </div>
        </div>
      </section>
    </div>
  );
}
