// Previews, from the real plan.
import {
  changesAnything,
  type Plan,
  type PlanItem,
  type PlannedStack,
  planGoal,
  shownGoal,
} from '../../engine/index.js';
import type { StackSummary } from '../../store/index.js';
import { mask } from '../../template/index.js';
import type { Call, Route } from '../route.js';
import { wrapped } from '../schema.js';
import * as bodies from './bodies.js';
import { heatTime, outputDocument, STACK } from './format.js';
import * as shapes from './shapes.js';
import { stackDocument } from './stacks.js';
import { parsedGoalOf, settingsOf, stackNameOf } from './submission.js';
import { refusalOf } from './wording.js';

type Identity = Pick<StackSummary, 'projectId' | 'name' | 'id'>;

/** Heat's word for the id of a stack that does not exist yet. */
const NO_ID = 'None';

function itemDocument(
  call: Call,
  item: PlanItem,
  requiredBy: readonly string[],
  stack: Identity,
  parent: string | undefined,
): object {
  const { name, type, instance, values } = item;
  const identity = { tenant: stack.projectId, stack_name: stack.name, stack_id: stack.id };
  const known = call.runtime.catalog.types.get(item.resolvedType);
  const unset = (names: object = {}): [string, null][] => Object.keys(names).map((key) => [key, null]);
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
    attributes: new Map(unset(known?.handlers.attributes)),
    properties: mask(new Map([...unset(known?.schemas), ...values])),
    required_by: requiredBy,
    stack_name: stack.name,
    stack_identity: { ...identity, path: '' },
    resource_identity: { ...identity, path: `/resources/${name}` },
    ...(parent !== undefined && { parent_resource: parent }),
  };
}

interface Described {
  readonly item: PlanItem;
  readonly document: object;
  inner(): Described[];
}

function describe(call: Call, { items }: PlannedStack, stack: Identity, parent?: string): Described[] {
  const requiredBy = new Map<string, string[]>(items.map(({ name }) => [name, []]));
  for (const { name, needs } of items) for (const needed of needs) requiredBy.get(needed)?.push(name);
  return items.map((item) => {
    const child = { ...stack, name: `${stack.name}-${item.name}`, id: item.instance?.physicalId ?? NO_ID };
    const inner = (): Described[] => (item.nested ? describe(call, item.nested, child, item.name) : []);
    return { item, document: itemDocument(call, item, requiredBy.get(item.name) ?? [], stack, parent), inner };
  });
}

async function validPlan(call: Call, name: string, stack?: StackSummary, isPatch = false): Promise<Plan> {
  const plan = await planGoal(call.runtime.supervisor, await call.caller(stack), {
    name,
    stack,
    parsedGoal: await parsedGoalOf(call, isPatch ? stack : undefined),
    refresh: call.body.boolean('converge'),
  });
  if (!plan.isValid) throw refusalOf(plan);
  return plan;
}

async function previewCreate(call: Call): Promise<object> {
  const [name, { tags = [], timeoutMinutes = null, rollback }] = [stackNameOf(call), settingsOf(call)];
  const { root } = await validPlan(call, name);
  const { projectId, userName } = await call.caller();
  const times = { createdAt: Date.now(), updatedAt: null, deletedAt: null };
  const shown = root.layout && shownGoal(root.layout);
  const stack = {
    id: NO_ID,
    name,
    projectId,
    userName,
    parentId: null,
    tags,
    timeoutMinutes,
    rollback: rollback ?? false,
    ...times,
    ...shown,
  } as StackSummary;
  // A nested stack stands as the list of its resources.
  const nest = (described: Described[]): unknown[] =>
    described.map(({ item, document, inner }) => (item.nested ? nest(inner()) : document));
  const outputs = Array.from(root.layout?.template.outputs.values() ?? [], ({ name: key, description }) =>
    outputDocument({ key, description, value: null }),
  );
  return {
    stack: {
      ...stackDocument(call, stack),
      stack_status: undefined,
      outputs,
      resources: nest(describe(call, root, stack)),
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
  const stack = await call.stack();
  const isDeep = call.query.boolean('show_nested');
  const { root } = await validPlan(call, stack.name, stack, isPatch);
  const changes = Object.fromEntries(Object.values(KINDS).map((kind) => [kind, [] as object[]]));
  function sort(described: Described[]): void {
    for (const { item, document, inner } of described) {
      changes[KINDS[item.action === 'none' && changesAnything(item) ? 'update' : item.action]]?.push(document);
      if (isDeep) sort(inner());
    }
  }
  sort(describe(call, root, stack));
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
