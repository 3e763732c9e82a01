import type { ResourceView } from '../../app/index.js';
import { statusOf } from '../../app/index.js';
import { ANY_MAP, listOf, wrapped } from '../../app/schema.js';
import { isMap, type Json, lazyMap, toPlain } from '../../template/index.js';
import { badRequest } from '../fault.js';
import type { Call, Route } from '../route.js';
import * as bodies from './bodies.js';
import { heatTime, link, resourceUrl, STACK, splitStatuses } from './format.js';
import * as shapes from './shapes.js';

const RESOURCE = `${STACK}/resources/:resource`;
const FILTERS = ['type', 'status', 'name', 'action', 'id', 'physical_resource_id'];

function resourceDocument(call: Call, resource: ResourceView): object {
  const { name, stack, nested, parentResource, details } = resource;
  const stackUrl = call.stackUrl(stack);
  return {
    resource_name: name,
    logical_resource_id: name,
    physical_resource_id: resource.physicalId ?? '',
    resource_type: resource.type,
    resource_status: statusOf(resource),
    resource_status_reason: resource.reason,
    required_by: resource.requiredBy,
    creation_time: heatTime(resource.createdAt),
    updated_time: heatTime(resource.updatedAt ?? resource.createdAt),
    links: [
      link('self', resourceUrl(stackUrl, name)),
      link('stack', stackUrl),
      ...(nested ? [link('nested', call.stackUrl(nested))] : []),
    ],
    ...(parentResource !== null && { parent_resource: parentResource }),
    ...details,
  };
}

async function list(call: Call): Promise<object> {
  const { query, stack } = call;
  query.only([...FILTERS, 'nested_depth', 'with_detail'], 'filter parameters');
  const filter = {
    ...splitStatuses(query.texts('status'), query.texts('action')),
    name: query.texts('name'),
    id: query.texts('id'),
    physicalId: query.texts('physical_resource_id'),
    type: query.texts('type'),
  };
  const resources = await call.run('searchResources', {
    stack,
    filter,
    depth: query.integer('nested_depth'),
    withDetails: query.boolean('with_detail'),
  });
  return { resources: lazyMap(resources, (resource) => resourceDocument(call, resource)) };
}

async function show(call: Call): Promise<object> {
  const resource = await call.run('getResource', {
    stack: call.stack,
    name: call.parameter('resource'),
    attributes: call.query.texts('with_attr'),
  });
  return { resource: resourceDocument(call, resource) };
}

async function metadata(call: Call): Promise<object> {
  return {
    metadata: (await call.run('getMetadata', { stack: call.stack, name: call.parameter('resource') })).metadata,
  };
}

async function signal(call: Call): Promise<void> {
  const target = { stack: call.stack, resource: call.parameter('resource') };
  const hook = isMap(call.json) ? call.body.text('unset_hook') : undefined;
  const idempotencyKey = call.incoming.idempotencyKey;
  if (hook === undefined) await call.run('signal', { ...target, payload: toPlain(call.json) as Json, idempotencyKey });
  else await call.run('clearHook', { ...target, hook });
}

async function mark(call: Call): Promise<void> {
  const { body, stack } = call;
  await call.record();
  body.only(['mark_unhealthy', 'resource_status_reason'], 'keys in resource mark unhealthy');
  const unhealthy = body.boolean('mark_unhealthy');
  if (unhealthy === undefined) throw badRequest('Missing mandatory (mark_unhealthy) key from mark unhealthy request');
  await call.run('markHealth', {
    stack,
    resource: call.parameter('resource'),
    unhealthy,
    reason: body.text('resource_status_reason') || undefined,
  });
}

export const resourceRoutes: Route[] = [
  {
    method: 'GET',
    path: `${STACK}/resources`,
    summary: "Lists a stack's resources",
    replies: { 200: wrapped('resources', listOf(shapes.RESOURCE)) },
    role: 'reader',
    query: [...FILTERS, 'nested_depth', 'with_detail'],
    handle: list,
  },
  {
    method: 'GET',
    path: RESOURCE,
    summary: 'Shows a resource',
    replies: { 200: wrapped('resource', shapes.RESOURCE) },
    role: 'reader',
    query: ['with_attr'],
    handle: show,
  },
  {
    method: 'GET',
    path: `${RESOURCE}/metadata`,
    summary: "Gives a resource's metadata",
    replies: { 200: wrapped('metadata', ANY_MAP) },
    role: 'reader',
    handle: metadata,
  },
  {
    method: 'POST',
    path: `${RESOURCE}/signal`,
    summary: 'Signals a resource, or clears a hook',
    body: bodies.SIGNAL,
    replies: { 200: null },
    role: 'member',
    handle: signal,
  },
  {
    method: 'PATCH',
    path: RESOURCE,
    summary: 'Marks a resource unhealthy, or healthy again',
    body: bodies.MARK,
    replies: { 200: null },
    role: 'member',
    handle: mark,
  },
];
