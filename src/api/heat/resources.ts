import type { Evaluator, Supervisor } from '../../engine/index.js';
import {
  clearHook,
  type Instance,
  type ListedResource,
  listResources,
  markHealth,
  metadataOf,
  nodeOf,
  readAttributes,
  readLayout,
  shownInstance,
  signalResource,
} from '../../engine/index.js';
import { statusOf } from '../../runtime/reports.js';
import type { StackSummary } from '../../store/index.js';
import { isMap, type Json, mask, secret, toPlain, unwrap, type Value } from '../../template/index.js';
import type { Role } from '../auth/principal.js';
import { badRequest, Fault } from '../fault.js';
import type { Call, Route } from '../route.js';
import { listOf, mapOf, wrapped } from '../schema.js';
import * as bodies from './bodies.js';
import { heatTime, link, resourceUrl, STACK, splitStatuses } from './format.js';
import * as shapes from './shapes.js';

const RESOURCE = `${STACK}/resources/:resource`;
const FILTERS = ['type', 'status', 'name', 'action', 'id', 'physical_resource_id'];

function summaryDocument(call: Call, resource: ListedResource): object {
  const { name, stack, nested } = resource;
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
    ...(stack.parentResource !== null && { parent_resource: stack.parentResource }),
  };
}

function requireInstance(evaluator: Evaluator, stack: StackSummary, name: string): Instance {
  const instance = shownInstance(nodeOf(evaluator, stack), name);
  if (!instance)
    throw new Fault(404, 'ResourceNotFound', `The Resource (${name}) could not be found in Stack ${stack.name}.`);
  return instance;
}

/** As in Heat, the attributes of a resource that has a document in the cloud are that document. */
async function detailDocument(
  call: Call,
  evaluator: Evaluator,
  resource: ListedResource,
  wanted: readonly string[],
): Promise<object> {
  const instance = requireInstance(evaluator, resource.stack, resource.name);
  const { template } = await readLayout(evaluator, instance.stack);
  const all = await readAttributes(evaluator, instance, ['show', ...wanted]);
  const shown = unwrap(all.get('show') ?? null);
  const asked = wanted.map((name) => [name, all.get(name) ?? null] as const);
  if (!wanted.includes('show')) all.delete('show');
  const attributes = isMap(shown) ? new Map([...asked, ...shown]) : all;
  const description = template.resources.get(resource.name)?.description ?? '';
  return {
    ...summaryDocument(call, resource),
    description,
    attributes: call.principal.role === 'reader' ? mask(attributes) : attributes,
  };
}

async function list(call: Call): Promise<object> {
  const { query } = call;
  const stack = await call.stack({ orDeleted: true });
  query.only([...FILTERS, 'nested_depth', 'with_detail'], 'filter parameters');
  const { action, status } = splitStatuses(query.texts('status'), query.texts('action'));
  const allowed = {
    action,
    status,
    name: query.texts('name'),
    id: query.texts('id'),
    physicalId: query.texts('physical_resource_id'),
  };
  const filters = Object.entries(allowed).filter(([, values]) => values.length > 0);
  const types = query.texts('type');
  const resources = (await listResources(call.runtime.store, stack, query.integer('nested_depth') ?? 0)).filter(
    (resource) =>
      filters.every(([column, values]) => values.includes(resource[column as 'name'])) &&
      (types.length === 0 || types.includes(resource.type) || types.includes(resource.resolvedType)),
  );
  if (!query.boolean('with_detail')) return { resources: resources.map((resource) => summaryDocument(call, resource)) };
  const evaluator = await call.evaluator(stack);
  return { resources: await Promise.all(resources.map((resource) => detailDocument(call, evaluator, resource, []))) };
}

async function show(call: Call): Promise<object> {
  const stack = await call.stack();
  const evaluator = await call.evaluator(stack);
  const { name } = requireInstance(evaluator, stack, call.parameter('resource'));
  const resource = (await listResources(call.runtime.store, stack, 0)).find((each) => each.name === name);
  if (!resource) throw new Fault(404, 'ResourceNotFound', `The Resource (${name}) has just been deleted.`);
  return { resource: await detailDocument(call, evaluator, resource, call.query.texts('with_attr')) };
}

/** What a type adds holds the guest's keys and work, which are not for readers. */
export async function shownMetadata(supervisor: Supervisor, instance: Instance, role: Role): Promise<Value> {
  const [, added] = await metadataOf(supervisor, instance);
  const written = mask(instance.metadata) ?? new Map();
  const shown = [...added].map(([name, value]) => [name, role === 'reader' ? mask(secret(value)) : value] as const);
  return shown.length === 0 ? written : new Map([...(isMap(written) ? written : []), ...shown]);
}

async function metadata(call: Call): Promise<object> {
  const stack = await call.stack();
  const instance = requireInstance(await call.evaluator(stack), stack, call.parameter('resource'));
  return { metadata: await shownMetadata(call.runtime.supervisor, instance, call.principal.role) };
}

async function signal(call: Call): Promise<void> {
  const stack = await call.stack();
  const [{ supervisor }, name] = [call.runtime, call.parameter('resource')];
  const hook = isMap(call.json) ? call.body.text('unset_hook') : undefined;
  if (hook === undefined) await signalResource(supervisor, stack, name, toPlain(call.json) as Json);
  else await clearHook(supervisor, stack, name, hook);
}

async function mark(call: Call): Promise<void> {
  const { body } = call;
  const stack = await call.stack();
  body.only(['mark_unhealthy', 'resource_status_reason'], 'keys in resource mark unhealthy');
  const unhealthy = body.boolean('mark_unhealthy');
  if (unhealthy === undefined) throw badRequest('Missing mandatory (mark_unhealthy) key from mark unhealthy request');
  await markHealth(
    call.runtime.supervisor,
    stack,
    call.parameter('resource'),
    unhealthy,
    body.text('resource_status_reason') || undefined,
  );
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
    replies: { 200: wrapped('metadata', mapOf()) },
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
