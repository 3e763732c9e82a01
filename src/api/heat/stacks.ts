// Finding, listing and showing stacks.

import type { StackOrder, StackSearch, StackView } from '../../app/index.js';
import { statusOf } from '../../app/index.js';
import { wrapped } from '../../app/schema.js';
import { notFound } from '../fault.js';
import { type Call, type Method, Reply, type Route } from '../route.js';
import { heatTime, link, outputDocument, STACK, splitStatuses } from './format.js';
import * as shapes from './shapes.js';

const SORT_KEYS: Record<string, NonNullable<StackOrder['sortKeys']>[number]> = {
  stack_name: 'name',
  stack_status: 'status',
  creation_time: 'createdAt',
  updated_time: 'updatedAt',
};
const ARN = /^arn:openstack:heat::[^:]*:stacks\/[^/]+\/([^/]+)$/;

function summaryDocument(call: Call, stack: StackView): object {
  return {
    id: stack.id,
    links: [link('self', call.stackUrl(stack))],
    stack_name: stack.name,
    description: stack.description,
    stack_status: statusOf(stack),
    stack_status_reason: stack.reason,
    creation_time: heatTime(stack.createdAt),
    updated_time: heatTime(stack.updatedAt),
    deletion_time: heatTime(stack.deletedAt),
    stack_owner: stack.userName,
    parent: stack.parentId,
    stack_user_project_id: stack.projectId,
    tags: stack.tags.length > 0 ? stack.tags : null,
  };
}

export function stackDocument(call: Call, stack: StackView): object {
  return {
    ...summaryDocument(call, stack),
    tags: stack.tags,
    template_description: stack.description,
    parameters: stack.parameters,
    timeout_mins: stack.timeoutMinutes,
    disable_rollback: !stack.rollback,
    capabilities: [],
    notification_topics: [],
  };
}

function filterOf({ query, service }: Call): StackSearch {
  const [keepsFailure, timeout] = [query.boolean('disable_rollback'), query.integer('timeout_mins')];
  const either = (...names: string[]): string[] => names.flatMap((name) => query.texts(name));
  return {
    oneOf: {
      ...splitStatuses(either('status', 'stack_status'), either('action', 'stack_action')),
      id: query.texts('id'),
      name: either('name', 'stack_name'),
      projectId: either('tenant', 'stack_user_project_id'),
      reason: query.texts('stack_status_reason'),
      rollback: keepsFailure === undefined ? [] : [Number(!keepsFailure)],
      timeoutMinutes: timeout === undefined ? [] : [timeout],
      userName: either('username', 'stack_owner'),
      parentId: either('owner_id', 'parent'),
    },
    tags: query.tags('tags'),
    anyTags: query.tags('tags_any'),
    notTags: query.tags('not_tags'),
    notAnyTags: [
      ...(query.tags('not_tags_any') ?? []),
      ...(query.boolean('show_hidden') ? [] : service.config.hidden_stack_tags),
    ],
    deleted: query.boolean('show_deleted'),
    nested: query.boolean('show_nested'),
  };
}

async function list(call: Call): Promise<object> {
  const { query } = call;
  const limit = query.integer('limit');
  const sortKeys = query
    .texts('sort_keys')
    .flatMap((key) => (Object.hasOwn(SORT_KEYS, key) ? (SORT_KEYS[key] ?? []) : []));
  const direction = query.oneOf('sort_dir', ['asc', 'desc']) ?? (sortKeys.length > 0 ? 'asc' : 'desc');
  const { stacks, count } = await call.run('searchStacks', {
    filter: filterOf(call),
    order: { sortKeys, ascending: direction === 'asc', limit },
    marker: query.text('marker'),
    allProjects: query.boolean('global_tenant'),
    withCount: query.boolean('with_count'),
  });

  const next = new URL(call.incoming.url);
  next.searchParams.set('marker', stacks.at(-1)?.id ?? '');
  return {
    stacks: stacks.map((stack) => ({
      ...summaryDocument(call, stack),
      ...(call.principal.role === 'admin' && { project: stack.projectId }),
    })),
    ...(limit && stacks.length === limit && { links: [link('next', next.href)] }),
    count,
  };
}

async function show(call: Call): Promise<object> {
  const stack = await call.record({ orDeleted: true });
  if (stack.deletedAt !== null || call.query.boolean('resolve_outputs') === false)
    return { stack: stackDocument(call, stack) };
  try {
    const outputs = await call.run('getOutputs', { stack: call.stack });
    return { stack: { ...stackDocument(call, stack), outputs: outputs.map((output) => outputDocument(output)) } };
  } catch (error) {
    // Its deletion may have ended since it was read.
    const latest = await call.record({ orDeleted: true });
    if (latest.deletedAt === null) throw error;
    return { stack: stackDocument(call, latest) };
  }
}

function lookup(method: Method, rest = ''): Route {
  return {
    method,
    path: `/stacks/:name${rest}`,
    summary: "Redirects from a stack's name, id or ARN to its address",
    replies: { 302: null },
    role: 'reader',
    async handle(call) {
      const name = call.parameter('name');
      const stack = await call.run('findStack', { id: ARN.exec(name)?.[1] ?? name, name });
      if (!stack) throw notFound('Stack', name);
      return new Reply(302, undefined, call.stackUrl(stack) + rest + call.incoming.url.search);
    },
  };
}

const LIST_QUERY =
  'id name status action tenant username owner_id limit marker sort_keys sort_dir show_deleted show_nested show_hidden tags tags_any not_tags not_tags_any global_tenant with_count stack_name stack_status stack_action stack_status_reason stack_owner stack_user_project_id parent disable_rollback timeout_mins';

export const stackRoutes: Route[] = [
  {
    method: 'GET',
    path: '/stacks',
    summary: 'Lists stacks',
    replies: { 200: shapes.STACK_LIST },
    role: 'reader',
    query: LIST_QUERY.split(' '),
    handle: list,
  },
  {
    method: 'GET',
    path: '/stacks/detail',
    summary: 'Lists stacks in detail',
    replies: { 200: shapes.STACK_LIST },
    role: 'reader',
    handle: async (call) => ({
      stacks: (
        await call.run('searchStacks', { filter: filterOf(call), allProjects: call.query.boolean('global_tenant') })
      ).stacks.map((stack) => stackDocument(call, stack)),
    }),
  },
  {
    method: 'GET',
    path: STACK,
    summary: 'Shows a stack',
    replies: { 200: wrapped('stack', shapes.STACK) },
    role: 'reader',
    query: ['resolve_outputs'],
    handle: show,
  },
  ...(['GET', 'POST', 'PUT', 'PATCH', 'DELETE'] as const).map((method) => lookup(method)),
  ...['resources', 'events', 'template', 'actions', 'environment', 'files', 'outputs'].map((part) =>
    lookup('GET', `/${part}`),
  ),
  lookup('POST', '/actions'),
  lookup('DELETE', '/abandon'),
];
