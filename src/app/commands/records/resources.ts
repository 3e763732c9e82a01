// The records of a stack's resources, with their attributes and metadata as exact values.
import {
  type Instance,
  instanceNamed,
  type ListedResource,
  listResources,
  metadataOf,
  readLayout,
  shownInstance,
  TimeSlicer,
} from '../../../engine/index.js';
import type { StackSummary } from '../../../store/index.js';
import { isMap, mapMembers, mask, Secret, secret, unwrap, type Value, type ValueMap } from '../../../template/index.js';
import { type Context, change, query } from '../../command.js';
import { reportToPolicy } from '../../guests.js';
import { STACK_PATH } from '../../inputs.js';
import { noSuchResource, type OpenedStack, openForReading, requireStack } from '../../lookup.js';
import { identityOf, type ResourceState, type StackIdentity, stateOf } from '../../reports/resource-view.js';
import { exactly, flag, TEXTS, text, whole } from '../../schema.js';
import { sentSecrets, subjectOfResource, withMaskedIds } from '../../secrets/echoes.js';
import { markedAttributes } from '../../secrets/values.js';
import { type Restricted, restricted } from '../../secrets/visibility.js';

export interface ResourceView extends ResourceState {
  /** The resource of the parent stack that holds this resource's stack. */
  readonly parentResource: string | null;
  readonly requiredBy: readonly string[];
  readonly nested: StackIdentity | undefined;
  readonly details?: { readonly description: string; readonly attributes: ValueMap };
}

function viewOf(resource: ListedResource): ResourceView {
  const { stack, name, type, physicalId, action, status, reason, createdAt, updatedAt, requiredBy, nested } = resource;
  const place = {
    stack: identityOf(stack),
    parentResource: stack.parentResource,
    nested: nested && identityOf(nested),
  };
  return { name, type, physicalId, action, status, reason, createdAt, updatedAt, requiredBy, ...place };
}

/** As in Heat, the attributes of a resource that has a document in the cloud are that document, and those that are `wanted`. */
async function detailedViewOf(
  opened: OpenedStack,
  resource: ListedResource,
  wanted: readonly string[],
): Promise<ResourceView> {
  const node = opened.tree.stacks.get(resource.stack.id);
  const instance = node && shownInstance(node, resource.name);
  if (!instance) throw noSuchResource(resource.stack, resource.name);
  const { template } = await readLayout(opened.evaluator, instance.stack);
  const all = await markedAttributes(opened, instance, ['show', ...wanted]);
  const marked = all.get('show') ?? null;
  const document = marked instanceof Secret ? mapMembers(unwrap(marked), secret) : marked;
  const asked = wanted.map((name) => [name, all.get(name) ?? null] as const);
  if (!wanted.includes('show')) all.delete('show');
  const attributes = isMap(document) ? new Map([...asked, ...document]) : all;
  return {
    ...viewOf(resource),
    details: { description: template.resources.get(resource.name)?.description ?? '', attributes },
  };
}

function withRestrictedIds<Row extends ResourceState>(
  context: Context,
  stack: StackSummary,
  rows: Row[],
): Restricted<Row[]> {
  return restricted(rows, () => withMaskedIds(context, stack.rootId, rows, subjectOfResource));
}

async function requireInstance({ store }: Context, stack: StackSummary, name: string): Promise<Instance> {
  const instance = await instanceNamed(store.tree(stack.rootId), stack, name);
  if (!instance) throw noSuchResource(stack, name);
  return instance;
}

const ONE_RESOURCE = { stack: STACK_PATH, name: text() };

export const resourceRecordCommands = {
  searchResources: query({
    summary:
      "Lists a stack's resources to a depth. Each list in the filter that is not empty must hold a resource's value",
    input: exactly(
      {
        stack: STACK_PATH,
        depth: whole(),
        filter: exactly({ action: TEXTS, status: TEXTS, name: TEXTS, id: TEXTS, physicalId: TEXTS, type: TEXTS }),
        withDetails: flag(),
      },
      'stack',
    ),
    async run(context, { stack: path, depth = 0, filter = {}, withDetails }): Promise<Restricted<ResourceView[]>> {
      const stack = await requireStack(context, path, { orDeleted: true });
      const { type: types = [], ...columns } = filter;
      const tests = Object.entries(columns).filter(([, values]) => values.length > 0);
      const found = (await listResources(context.store, stack, depth)).filter(
        (resource) =>
          tests.every(([column, values]) => values.includes(resource[column as 'name'])) &&
          (types.length === 0 || types.includes(resource.type) || types.includes(resource.resolvedType)),
      );
      const opened = withDetails && found.length > 0 && (await openForReading(context, stack));
      const views = opened
        ? await Promise.all(found.map((each) => detailedViewOf(opened, each, [])))
        : await new TimeSlicer(stack.projectId).map(found, viewOf);
      return withRestrictedIds(context, stack, views);
    },
  }),

  getResource: query({
    summary: 'Gives a resource with its attributes, and with those that are given only when they are named',
    input: exactly({ ...ONE_RESOURCE, attributes: TEXTS }, 'stack', 'name'),
    async run(context, { stack: path, name, attributes = [] }): Promise<Restricted<ResourceView>> {
      const stack = await requireStack(context, path);
      const opened = await openForReading(context, stack, { asked: attributes.length > 0 });
      const resource = (await listResources(context.store, stack, 0)).find((each) => each.name === name);
      if (!resource) throw noSuchResource(stack, name);
      const view = await detailedViewOf(opened, resource, attributes);
      return restricted(
        view,
        async () => (await withMaskedIds(context, stack.rootId, [view], subjectOfResource))[0] as ResourceView,
      );
    },
  }),

  getMetadata: query({
    summary: "Gives a resource's state and metadata",
    input: exactly(ONE_RESOURCE, 'stack', 'name'),
    async run(context, { stack: path, name }): Promise<Restricted<{ resource: ResourceState; metadata: Value }>> {
      const stack = await requireStack(context, path);
      const instance = await requireInstance(context, stack, name);
      const [, added] = await metadataOf(context.supervisor, instance);
      const written = mask(instance.metadata) ?? new Map();
      // What a type adds holds the guest's keys and work.
      const guests = Array.from(added, ([key, value]) => [key, secret(value)] as const);
      const metadata: Value = guests.length === 0 ? written : new Map([...(isMap(written) ? written : []), ...guests]);
      const resource = stateOf(instance);
      return restricted<{ resource: ResourceState; metadata: Value }>({ resource, metadata }, async () => ({
        resource: (await withMaskedIds(context, stack.rootId, [resource], subjectOfResource))[0] as ResourceState,
        metadata: sentSecrets(await context.supervisor.trees.read(stack.rootId)).mark(metadata),
      }));
    },
  }),

  signalPolicy: change({
    summary: "Reports to a resource's creation policy",
    input: exactly(
      { ...ONE_RESOURCE, uniqueId: text(), status: text(), reason: text() },
      'stack',
      'name',
      'uniqueId',
      'status',
    ),
    async run(context, { stack, name, ...report }): Promise<void> {
      await reportToPolicy(context, await requireInstance(context, await requireStack(context, stack), name), report);
    },
  }),
};
