// Previews, from the real plan.
import type { PreviewedResource, StackIdentity, StackView } from '../../app/index.js';
import { wrapped } from '../../app/schema.js';
import type { Call, Route } from '../route.js';
import * as bodies from './bodies.js';
import { heatTime, outputDocument, STACK } from './format.js';
import * as shapes from './shapes.js';
import { stackDocument } from './stacks.js';
import { settingsOf, stackNameOf, submissionOf } from './submission.js';
import { inHeatsWords } from './wording.js';

/** Heat's word for the id of a stack that does not exist yet. */
const NO_ID = 'None';

function itemDocument(
  item: PreviewedResource,
  requiredBy: readonly string[],
  stack: StackIdentity,
  parent: string | undefined,
): object {
  const { name, type, state: instance } = item;
  const identity = { tenant: stack.projectId, stack_name: stack.name, stack_id: stack.id };
  return {
    resource_name: name,
    resource_type: type,
    resource_action: instance?.action ?? 'INIT',
    resource_status: instance?.status ?? 'COMPLETE',
    resource_status_reason: instance?.reason ?? '',
    physical_resource_id: instance?.physicalId ?? '',
    creation_time: heatTime(instance?.createdAt ?? null),
    updated_time: heatTime(instance?.updatedAt ?? null),
    description: '',
    metadata: {},
    attributes: new Map(item.attributeNames.map((key) => [key, null])),
    properties: item.properties,
    required_by: requiredBy,
    stack_name: stack.name,
    stack_identity: { ...identity, path: '' },
    resource_identity: { ...identity, path: `/resources/${name}` },
    ...(parent !== undefined && { parent_resource: parent }),
  };
}

interface Described {
  readonly item: PreviewedResource;
  readonly document: object;
  inner(): Described[];
}

function describe(items: readonly PreviewedResource[], stack: StackIdentity, parent?: string): Described[] {
  const requiredBy = new Map<string, string[]>(items.map(({ name }) => [name, []]));
  for (const { name, needs } of items) for (const needed of needs) requiredBy.get(needed)?.push(name);
  return items.map((item) => {
    const child = { ...stack, name: `${stack.name}-${item.name}`, id: item.state?.physicalId ?? NO_ID };
    const inner = (): Described[] => (item.nested ? describe(item.nested, child, item.name) : []);
    return { item, document: itemDocument(item, requiredBy.get(item.name) ?? [], stack, parent), inner };
  });
}

async function previewCreate(call: Call): Promise<object> {
  const [name, { tags = [], timeoutMinutes = null, rollback }] = [stackNameOf(call), settingsOf(call)];
  const { outputs, resources, ...shown } = await call
    .run('previewCreate', { name, submission: await submissionOf(call) })
    .catch(inHeatsWords);
  const times = { createdAt: Date.now(), updatedAt: null, deletedAt: null };

  const stack = {
    id: NO_ID,
    name,
    parentId: null,
    tags,
    timeoutMinutes,
    rollback: rollback ?? false,
    ...times,
    ...shown,
  } as StackView;
  // A nested stack stands as the list of its resources.
  const nest = (described: Described[]): unknown[] =>
    described.map(({ item, document, inner }) => (item.nested ? nest(inner()) : document));

  return {
    stack: {
      ...stackDocument(call, stack),
      stack_status: undefined,
      outputs: outputs.map((output) => outputDocument({ ...output, value: null })),
      resources: nest(describe(resources, stack)),
    },
  };
}

const KINDS = {
  none: 'unchanged',
  update: 'updated',
  replace: 'replaced',
  create: 'added',
  delete: 'deleted',
} as const;

async function previewUpdate(call: Call, isPatch: boolean): Promise<object> {
  const stack = await call.record();
  const isDeep = call.query.boolean('show_nested');
  const [submission, refresh] = [await submissionOf(call), call.body.boolean('converge')];
  const resources = await call
    .run('previewUpdate', { stack: call.stack, submission, isPatch, refresh, isDeep })
    .catch(inHeatsWords);
  const changes = Object.fromEntries(Object.values(KINDS).map((kind) => [kind, [] as object[]]));
  function sort(described: Described[]): void {
    for (const { item, document, inner } of described) {
      changes[KINDS[item.action]]?.push(document);
      sort(inner());
    }
  }
  sort(describe(resources, stack));
  return { resource_changes: changes };
}

export const previewRoutes: Route[] = [
  {
    method: 'POST',
    path: '/stacks/preview',
    summary: 'Previews a create',
    body: bodies.CREATE,
    replies: { 200: wrapped('stack', shapes.STACK) },
    role: 'reader',
    handle: previewCreate,
  },
  ...(['PUT', 'PATCH'] as const).map(
    (method): Route => ({
      method,
      path: `${STACK}/preview`,
      summary: 'Previews an update',
      body: bodies.UPDATE,
      replies: { 200: shapes.CHANGES },
      // A new template could show the stack's hidden parameters.
      role: 'member',
      query: ['show_nested'],
      handle: (call) => previewUpdate(call, method === 'PATCH'),
    }),
  ),
];
