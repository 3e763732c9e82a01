import type { StackIdentity, StackView, StoredEvent } from '../../app/index.js';
import { statusOf } from '../../app/index.js';
import { listOf, wrapped } from '../../app/schema.js';
import { lazyMap } from '../../template/index.js';
import { badRequest, Fault } from '../fault.js';
import type { Call, Route } from '../route.js';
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

function sequenceOf({ rootId }: StackView, id: string): number | undefined {
  return id.startsWith(rootId.slice(0, 24)) && /^[0-9a-f]{12}$/.test(id.slice(24))
    ? Number.parseInt(id.slice(24), 16)
    : undefined;
}

function eventDocument(call: Call, { projectId }: StackView, event: StoredEvent, root?: StackIdentity): object {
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

async function list(call: Call): Promise<object> {
  const { query } = call;

  const stack = await call.record({ orDeleted: true });
  const [resource, marker, depth = 0] = [
    call.parameter('resource'),
    query.text('marker'),
    query.integer('nested_depth'),
  ];
  const after = marker === undefined ? undefined : sequenceOf(stack, marker);
  if (marker !== undefined && after === undefined)
    throw badRequest(`The marker ${marker} is not the id of an event of this stack.`);
  const direction = query.oneOf('sort_dir', ['asc', 'desc']) ?? (query.texts('sort_keys').length > 0 ? 'asc' : 'desc');
  const filter = {
    oneOf: {
      ...splitStatuses(query.texts('resource_status'), query.texts('resource_action')),
      resourceType: query.texts('resource_type'),
    },
    names: resource ? [resource] : query.texts('resource_name'),
    byType: query.texts('sort_keys')[0] === 'resource_type',
    ascending: direction === 'asc',
    after,
    limit: query.integer('limit'),
  };
  const { events, root } = await call.run('searchEvents', { stack: call.stack, depth, filter });
  if (resource && events.length === 0 && !marker)
    throw new Fault(404, 'HTTPNotFound', `No events found for resource ${resource}`);

  return { events: lazyMap(events, (event) => eventDocument(call, stack, event, root)) };
}

async function show(call: Call): Promise<object> {
  const stack = await call.record({ orDeleted: true });
  const id = call.parameter('event');
  const found = await call.run('getEvent', {
    stack: call.stack,
    name: call.parameter('resource'),
    sequence: sequenceOf(stack, id) ?? 0,
  });
  if (!found) throw new Fault(404, 'HTTPNotFound', `No event ${id} found`);
  const { event, properties } = found;
  return {
    event: {
      ...eventDocument(call, stack, event),
      resource_type: event.resourceType,
      resource_properties: properties,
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
