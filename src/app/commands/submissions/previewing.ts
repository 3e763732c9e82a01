// Previews of a create and of an update, from the same plan that an apply follows.
import {
  changesAnything,
  type Plan,
  type PlanItem,
  type PlannedStack,
  type PlanRequest,
  planGoal,
  type SecretTexts,
  shownGoal,
} from '../../../engine/index.js';
import { mask, type Value } from '../../../template/index.js';
import { type Context, query } from '../../command.js';
import { goalOfSubmission, SUBMISSION } from '../../goals/submission.js';
import { requireStack } from '../../lookup.js';
import { secretsOfPlan } from '../../reports/reports.js';
import { type ResourceState, stateOf } from '../../reports/resource-view.js';
import { exactly, flag, text } from '../../schema.js';
import { invalidGoal, prepareRefusal } from '../../secrets/diagnostics.js';
import { UPDATE_MEMBERS } from './applying.js';

export interface PreviewedResource extends Pick<PlanItem, 'name' | 'type' | 'action' | 'needs'> {
  /** Absent for a resource that is not recorded yet. */
  readonly state: ResourceState | undefined;
  readonly attributeNames: readonly string[];
  /** Every property of its type, with null for those that are not set and with secrets masked. */
  readonly properties: Value;
  readonly nested: readonly PreviewedResource[] | undefined;
}

export interface PreviewedStack {
  readonly projectId: string;
  readonly userName: string;
  readonly description: string;
  readonly parameters: Readonly<Record<string, string>>;
  readonly outputs: readonly { readonly key: string; readonly description: string | undefined }[];
  readonly resources: readonly PreviewedResource[];
}

function previewOf(
  context: Context,
  { items }: PlannedStack,
  secrets: SecretTexts,
  isDeep: boolean,
): PreviewedResource[] {
  return items.map((item) => {
    const { name, type, needs, instance, values, nested } = item;
    const known = context.catalog.types.get(item.resolvedType);
    const unset = Object.keys(known?.schemas ?? {}).map((key) => [key, null] as const);
    return {
      name,
      type,
      needs,
      action: item.action === 'none' && changesAnything(item) ? 'update' : item.action,
      state: instance && stateOf(instance),
      attributeNames: Object.keys(known?.handlers.attributes ?? {}),
      properties: mask(secrets.mark(new Map([...unset, ...values]))),
      nested: nested && isDeep ? previewOf(context, nested, secrets, true) : undefined,
    };
  });
}

async function validPlan({ supervisor, catalog, access }: Context, request: PlanRequest): Promise<Plan> {
  const plan = await planGoal(supervisor, await access.caller(request.stack), request);
  await prepareRefusal(catalog, plan);
  if (!plan.isValid) throw invalidGoal(catalog, plan);
  return plan;
}

export const previewCommands = {
  previewCreate: query({
    summary: 'Describes the stack that a submission would create',
    input: exactly({ name: text(), submission: SUBMISSION }, 'name', 'submission'),
    async run(context, { name, submission }): Promise<PreviewedStack> {
      const { projectId, userName } = await context.access.caller();
      const plan = await validPlan(context, { name, parsedGoal: await goalOfSubmission(context, submission) });
      const { layout } = plan.root;
      if (!layout) throw invalidGoal(context.catalog, plan);
      const outputs = Array.from(layout.template.outputs.values(), ({ name: key, description }) => ({
        key,
        description,
      }));
      return {
        projectId,
        userName,
        ...shownGoal(layout),
        outputs,
        resources: previewOf(context, plan.root, secretsOfPlan(plan).ids, true),
      };
    },
  }),

  previewUpdate: query({
    summary: "Says what a submission would do to each of a stack's resources",
    // A new template could show the stack's hidden parameters.
    role: 'member',
    input: exactly(
      { ...UPDATE_MEMBERS, isDeep: flag('Also describe the resources of nested stacks.') },
      'stack',
      'submission',
    ),
    async run(context, { stack: path, submission, isPatch, refresh, isDeep = false }): Promise<PreviewedResource[]> {
      const stack = await requireStack(context, path);
      const parsedGoal = await goalOfSubmission(context, submission, stack, isPatch);
      const plan = await validPlan(context, { name: stack.name, stack, parsedGoal, refresh });
      return previewOf(context, plan.root, secretsOfPlan(plan).ids, isDeep);
    },
  }),
};
