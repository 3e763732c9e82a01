// The records of a stack's events.
import { listEvents } from '../../../engine/index.js';
import { type EventFilter, SCALE, type StackSummary, type StoredEvent } from '../../../store/index.js';
import { parseJson, type Value } from '../../../template/index.js';
import { type Context, query } from '../../command.js';
import { STACK_PATH } from '../../inputs.js';
import { requireStack } from '../../lookup.js';
import { identityOf, type StackIdentity } from '../../reports/resource-view.js';
import { exactly, text, typed, whole } from '../../schema.js';
import { hiddenValuesAt, sentSecrets, subjectOfEvent, withMaskedIds } from '../../secrets/echoes.js';
import { type Restricted, restricted } from '../../secrets/visibility.js';

export type EventSearch = Omit<EventFilter, 'stackIds' | 'maxDepth'>;

/** Which stacks' events to give: this one's, and those of the stacks nested in it to a depth. */
async function stacksBelow({ store }: Context, stack: StackSummary, depth: number): Promise<EventFilter> {
  if (depth === 0) return { stackIds: [stack.id] };
  if (stack.depth === 0) return { maxDepth: depth };
  const ids = new Set([stack.id]);
  const all = await store.tree(stack.rootId).stacks.list({ nested: true, deleted: true });
  for (const { id, parentId } of all.sort((a, b) => a.depth - b.depth)) if (ids.has(parentId ?? '')) ids.add(id);
  return { stackIds: [...ids], maxDepth: stack.depth + depth };
}

export const eventRecordCommands = {
  searchEvents: query({
    summary: 'Lists the events of a stack, and of those nested in it to a depth',
    input: exactly({ stack: STACK_PATH, depth: whole(), filter: typed<EventSearch>() }, 'stack'),
    async run(
      context,
      { stack: path, depth = 0, filter },
    ): Promise<{ events: Restricted<StoredEvent[]>; root?: StackIdentity }> {
      const stack = await requireStack(context, path, { orDeleted: true });
      const records = context.store.tree(stack.rootId);
      // In Heat a root stack has no events of its own while one of its groups scales.
      const events = await listEvents(context.store, stack, {
        ...filter,
        exceptAction: SCALE,
        ...(await stacksBelow(context, stack, depth)),
      });
      const root = depth > 0 ? await records.stacks.get(stack.rootId) : undefined;
      return {
        events: restricted(events, () => withMaskedIds(context, stack.rootId, events, subjectOfEvent)),
        root: root && identityOf(root),
      };
    },
  }),

  getEvent: query({
    summary: 'Gives one event of a resource, with the properties that the resource had then',
    input: exactly({ stack: STACK_PATH, name: text(), sequence: whole() }, 'stack', 'name', 'sequence'),
    async run(
      context,
      { stack: path, name, sequence },
    ): Promise<Restricted<{ event: StoredEvent; properties: Value }> | undefined> {
      const { id, rootId, deletedAt } = await requireStack(context, path, { orDeleted: true });
      const records = context.store.tree(rootId);
      const [event] = await records.events({ stackIds: [id], names: [name], sequence });
      if (!event) return undefined;
      const properties = parseJson(await records.eventProperties(sequence));
      return restricted({ event, properties }, async () => {
        const marked = (await hiddenValuesAt(context, rootId, event.time)).mark(properties);
        return {
          event: (await withMaskedIds(context, rootId, [event], subjectOfEvent))[0] as StoredEvent,
          properties:
            deletedAt === null ? sentSecrets(await context.supervisor.trees.read(rootId)).mark(marked) : marked,
        };
      });
    },
  }),
};
