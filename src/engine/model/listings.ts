// Lists a stack's resources and events. A stack may have hundreds of thousands, so the work takes its project's turns.

import type { EventFilter, ResourceSummary, StackSummary, Store, StoredEvent } from '../../store/index.js';
import { TimeSlicer } from './time-slicer.js';

/** About what a row takes in memory, with the copies that its reader will make. */
const ROW_BYTES = 1000;
const EVENTS_IN_A_PAGE = 1000;

export interface ListedResource extends ResourceSummary {
  readonly stack: StackSummary;
  /** From the listed stack down. */
  readonly path: readonly string[];
  readonly requiredBy: readonly string[];
  readonly nested: StackSummary | undefined;
}

/** A stack's resources, to a depth, without decrypting any. Each nested stack's follow the resource that holds it. */
export async function listResources(store: Store, top: StackSummary, depth: number): Promise<ListedResource[]> {
  const records = store.tree(top.rootId);
  const slicer = new TimeSlicer(top.projectId);
  const stacks = new Map((await records.stacks.list({ nested: true })).map((stack) => [stack.id, stack]));
  const byStack = new Map<string, Map<string, ResourceSummary>>();
  for await (const page of records.resources.summaries(depth > 0 ? undefined : top.id)) {
    await slicer.makeRoomFor(page.length * ROW_BYTES);
    for (const row of page) {
      const named = byStack.get(row.stackId) ?? new Map();
      byStack.set(row.stackId, named);
      if (row.current || !named.has(row.name)) named.set(row.name, row);
    }
  }

  const { compare } = new Intl.Collator('en', { numeric: true });
  const listed: ListedResource[] = [];
  async function add(stack: StackSummary, above: readonly string[]): Promise<void> {
    const rows = await slicer.sorted([...(byStack.get(stack.id)?.values() ?? [])], (a, b) => compare(a.name, b.name));
    const requiredBy = new Map<string, string[]>();
    await slicer.forEach(rows, ({ name, requires }) => {
      for (const id of requires) (requiredBy.get(id) ?? requiredBy.set(id, []).get(id))?.push(name);
    });
    for (const row of rows) {
      if (slicer.isDue) await slicer.rest();
      const child = stacks.get(row.physicalId ?? '');
      const nested = child?.parentId === stack.id ? child : undefined;
      const path = [...above, row.name];
      listed.push({ stack, path, requiredBy: requiredBy.get(row.id) ?? [], nested, ...row });
      if (nested && above.length < depth) await add(nested, path);
    }
  }
  await add(top, []);
  return listed;
}

/** The events of a stack's tree that pass the filter. */
export async function listEvents(store: Store, stack: StackSummary, filter: EventFilter): Promise<StoredEvent[]> {
  const records = store.tree(stack.rootId);
  const slicer = new TimeSlicer(stack.projectId);
  const events: StoredEvent[] = [];
  for (;;) {
    const limit = Math.min(EVENTS_IN_A_PAGE, (filter.limit ?? Infinity) - events.length);
    const page = await records.events({ ...filter, after: events.at(-1)?.sequence ?? filter.after, limit });
    events.push(...page);
    if (page.length < EVENTS_IN_A_PAGE) return events;
    await slicer.makeRoomFor(page.length * ROW_BYTES);
  }
}
