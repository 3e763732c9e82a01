import { statusOf } from '../../runtime/reports.js';
import type { EventFilter, StackSummary, StoredEvent } from '../../store/index.js';
import { parseJson } from '../../template/index.js';
import { badRequest, Fault } from '../fault.js';
import type { Call, Route } from '../route.js';
import { listOf, wrapped } from '../schema.js';
import { heatTime, link, resourceUrl, STACK, splitStatuses } from './format.js';
import * as shapes from './shapes.js';

const QUERY = [
  'resource_status',
  'resource_action',
  'resource_name',
  'resource_type',
  'limit',
  'marker',
  'sort_keys',
  'sort_dir',
  'nested_depth',
];

/** An event's id has the form of a UUID: the root stack's id, with the event's sequence number as its last part. */
const idOf = ({ rootId, sequence }: StoredEvent): string =>
  rootId.slice(0, 24) + sequence.toString(16).padStart(12, '0');

function sequenceOf({ rootId }: StackSummary, id: string): number | undefined {
  return id.startsWith(rootId.slice(0, 24)) && /^[0-9a-f]{12}$/.test(id.slice(24))
    ? Number.parseInt(id.slice(24), 16)
    : undefined;
}

function eventDocument(call: Call, { projectId }: StackSummary, event: StoredEvent, root?: StackSummary): object {
  const stackUrl = call.stackUrl({ projectId, name: event.stackName, id: event.stackId });
  const name = event.resourceName ?? event.stackName;
  const url = resourceUrl(stackUrl, name);
  return {
    id: idOf(event),
    event_time: heatTime(event.time),
    resource_name: name,
    logical_resource_id: name,
    physical_resource_id: event.physicalId,
    resource_status: statusOf(event),
    resource_status_reason: event.reason,
    links: [
      link('self', `${url}/events/${idOf(event)}`),
      link('resource', url),
      link('stack', stackUrl),
      ...(root ? [link('root_stack', call.stackUrl(root))] : []),
    ],
  };
}

/** Which stacks' events to give: this one's, and those of the stacks nested in it to a depth. */
async function reach({ runtime }: Call, stack: StackSummary, depth: number): Promise<Partial<EventFilter>> {
  if (depth === 0) return { stackIds: [stack.id] };
  if (stack.depth === 0) return { maxDepth: depth };
  const ids = new Set([stack.id]);
  const all = await runtime.store.tree(stack.rootId).stacks.list({ nested: true, deleted: true });
  for (const { id, parentId } of all.sort((a, b) => a.depth - b.depth)) if (ids.has(parentId ?? '')) ids.add(id);
  return { stackIds: [...ids], maxDepth: stack.depth + depth };
}

async function list(call: Call): Promise<object> {
  const { query } = call;

  const stack = await call.stack({ orDeleted: true });
  const [resource, marker, depth = 0] = [
    call.parameter('resource'),
    query.text('marker'),
    query.integer('nested_depth'),
  ];
  const after = marker === undefined ? undefined : sequenceOf(stack, marker);
  if (marker !== undefined && after === undefined)
    throw badRequest(`The marker ${marker} is not the id of an event of this stack.`);
  const direction = query.oneOf('sort_dir', ['asc', 'desc']) ?? (query.texts('sort_keys').length > 0 ? 'asc' : 'desc');
  const events = await call.runtime.store.tree(stack.rootId).events({
    ...(await reach(call, stack, depth)),
    oneOf: {
      ...splitStatuses(query.texts('resource_status'), query.texts('resource_action')),
      resourceType: query.texts('resource_type'),
    },
    names: resource ? [resource] : query.texts('resource_name'),
    byType: query.texts('sort_keys')[0] === 'resource_type',
    ascending: direction === 'asc',
    after,
    limit: query.integer('limit'),
  });
  if (resource && events.length === 0 && !marker)
    throw new Fault(404, 'HTTPNotFound', `No events found for resource ${resource}`);
  const root = depth > 0 ? await call.stacks.get(stack.rootId) : undefined;
  return { events: events.map((event) => eventDocument(call, stack, event, root)) };
}

async function show(call: Call): Promise<object> {
  const stack = await call.stack({ orDeleted: true });
  const id = call.parameter('event');
  const filter = {
    stackIds: [stack.id],
    names: [call.parameter('resource')],
    sequence: sequenceOf(stack, id) ?? 0,
  };
  const [event] = await call.runtime.store.tree(stack.rootId).events(filter);
  if (!event) throw new Fault(404, 'HTTPNotFound', `No event ${id} found`);
  return {
    event: {
      ...eventDocument(call, stack, event),
      resource_type: event.resourceType,
      resource_properties: parseJson(event.properties ?? '{}'),
    },
  };
}

export const eventRoutes: Route[] = [
  {
    method: 'GET',
    path: `${STACK}/events`,
    summary: "Lists a stack's events",
    replies: { 200: wrapped('events', listOf(shapes.EVENT)) },
    role: 'reader',
    query: QUERY,
    handle: list,
  },
  {
    method: 'GET',
    path: `${STACK}/resources/:resource/events`,
    summary: "Lists a resource's events",
    replies: { 200: wrapped('events', listOf(shapes.EVENT)) },
    role: 'reader',
    query: QUERY,
    handle: list,
  },
  {
    method: 'GET',
    path: `${STACK}/resources/:resource/events/:event`,
    summary: 'Shows an event',
    replies: { 200: wrapped('event', shapes.EVENT) },
    role: 'reader',
    handle: show,
  },
];
