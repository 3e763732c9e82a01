// The commands that plan and start operations. Each returns once its operation has started; `follow` waits for it.
import {
  actOn,
  applyGoal,
  type Caller,
  cancel,
  checkIsFree,
  deleteSnapshot,
  deleteStack,
  differences,
  type OperationHandle,
  planDelete,
  readCurrent,
  type StackChange,
  takeSnapshot,
} from '../../engine/index.js';
import type { StackSummary } from '../../store/index.js';
import { fromPlain, type ValueMap } from '../../template/index.js';
import { type Context, change, query } from '../command.js';
import { NOTHING_KEPT } from '../goals/build-goal.js';
import { requireSnapshot } from '../goals/earlier-goals.js';
import { PLAN_TARGET, type Planned, type PlanTarget, planTarget, TARGET } from '../goals/targets.js';
import { ANY_STACK, APPROVAL, ROOT_STACK, SETTINGS, type StackAddress, SUPERSEDE } from '../inputs.js';
import { findRootStack, requireStack } from '../lookup.js';
import { type PlanReport, planReport } from '../reports/reports.js';
import { exactly, flag, oneOf, orNull, text } from '../schema.js';
import { discreetly } from '../secrets/diagnostics.js';

export interface Started {
  readonly id: string;
  /** The number of the operation in the stack's history. */
  readonly operation: number;
  /** The sequence number of the last event before this operation. */
  readonly after: number;
}

/** Each client's last plan, so that `up` after `plan` in one process need not plan again. */
const lastPlans = new WeakMap<Context, Planned & { readonly target: PlanTarget }>();

type Settings = Partial<Pick<StackSummary, 'tags' | 'timeoutMinutes' | 'rollback'>>;

function settingChanges(stack: StackSummary, given: Settings): StackChange[] {
  const valuesOf = ({ tags, timeoutMinutes, rollback }: Settings): ValueMap =>
    fromPlain({ tags, timeout: timeoutMinutes, rollback }) as ValueMap;
  return differences('setting', valuesOf(stack), new Map([...valuesOf(stack), ...valuesOf(given)]));
}

async function lastEvent({ store }: Context, stack: StackSummary | undefined): Promise<number> {
  return (stack && (await store.tree(stack.id).events({ limit: 1 }))[0]?.sequence) ?? 0;
}

async function start<Handle extends OperationHandle>(
  context: Context,
  address: StackAddress,
  submit: (caller: Caller, stack: StackSummary) => Promise<Handle>,
): Promise<Started & Omit<Handle, keyof OperationHandle>> {
  const stack = await requireStack(context, address);
  await context.supervisor.outwaitSilentHolder(stack.rootId);
  const after = await lastEvent(context, stack);
  const { stackId: id, operation, ...more } = await submit(await context.access.caller(stack), stack);
  return { id, operation, after, ...more };
}

export const changingCommands = {
  plan: query({
    summary: 'Shows what reaching a target would change, and gives the approval for it',
    // A new template could show the stack's hidden parameters.
    role: 'member',
    input: exactly(
      {
        stack: ROOT_STACK,
        target: PLAN_TARGET,
        ...SETTINGS,
        exclusive: flag('Refuse a stack that another process is working on.'),
      },
      'stack',
      'target',
    ),
    async run(context, { stack: name, target, exclusive, ...settings }): Promise<PlanReport> {
      const { supervisor, store, catalog, access } = context;
      const busy = exclusive ? await findRootStack(context, name) : undefined;
      if (busy) await supervisor.outwaitSilentHolder(busy.id);
      if (busy) checkIsFree(supervisor, await readCurrent(supervisor, store.tree(busy.id)));
      if (target.delete) {
        const stack = await requireStack(context, name);
        return planReport(catalog, await planDelete(supervisor, await access.caller(stack), stack), NOTHING_KEPT, []);
      }
      const planned = await planTarget(context, name, target, true);
      lastPlans.set(context, { ...planned, target });
      const { plan, kept, request } = planned;
      if (request.stack) return planReport(catalog, plan, kept, settingChanges(request.stack, settings));
      // A stack with no resources is still something that `up` would store.
      const isEmpty = plan.root.items.length === 0;
      return planReport(catalog, plan, kept, isEmpty ? [{ kind: 'stack', name, action: 'create', impact: null }] : []);
    },
  }),

  up: change({
    summary: 'Creates a stack, or brings one to a target',
    input: exactly(
      { stack: ANY_STACK, target: TARGET, ...SETTINGS, approval: APPROVAL, supersede: SUPERSEDE },
      'stack',
      'target',
    ),
    async run(context, { stack, target, approval, tags, timeoutMinutes, rollback, supersede }): Promise<Started> {
      const { supervisor, catalog, access } = context;
      const last = lastPlans.get(context);
      lastPlans.delete(context);
      const isPlanned = approval && last?.target === target && last.request.name === stack;
      const { caller, request, plan } = isPlanned ? last : await planTarget(context, stack, target, false);
      const after = await lastEvent(context, request.stack);
      const options = {
        approval,
        tags,
        timeoutMinutes,
        rollback,
        maxStacks: access.rules?.maxStacks,
        exclusive: !supersede,
      };
      const { stackId, operation } = await discreetly(
        catalog,
        plan.parsedGoal,
        applyGoal(supervisor, caller, request, plan, options),
      );
      return { id: stackId, operation, after };
    },
  }),

  down: change({
    summary: 'Deletes a stack and its resources',
    input: exactly({ stack: ANY_STACK, approval: APPROVAL, supersede: SUPERSEDE }, 'stack'),
    run: (context, { stack, approval, supersede }): Promise<Started> =>
      start(context, stack, (...on) => deleteStack(context.supervisor, ...on, { approval, exclusive: !supersede })),
  }),

  act: change({
    summary: "Suspends, resumes or checks a stack's resources",
    input: exactly(
      { stack: ANY_STACK, action: oneOf('SUSPEND', 'RESUME', 'CHECK'), supersede: SUPERSEDE },
      'stack',
      'action',
    ),
    run: (context, { stack, action, supersede }): Promise<Started> =>
      start(context, stack, (...on) => actOn(context.supervisor, ...on, action, { exclusive: !supersede })),
  }),

  cancel: change({
    summary: 'Stops the operation in progress',
    input: exactly(
      { stack: ANY_STACK, rollback: flag('Then return to the last goal that was reached.'), approval: APPROVAL },
      'stack',
    ),
    run: (context, { stack, rollback = false, approval }): Promise<Started> =>
      start(context, stack, (...on) => cancel(context.supervisor, ...on, { rollback, approval })),
  }),

  takeSnapshot: change({
    summary: 'Saves a stack with the contents of its volumes and servers',
    input: exactly({ stack: ANY_STACK, name: orNull(text("The snapshot's name.")), supersede: SUPERSEDE }, 'stack'),
    run: (context, { stack, name = null, supersede }): Promise<Started & { readonly snapshotId: string }> =>
      start(context, stack, (...on) => takeSnapshot(context.supervisor, ...on, name, { exclusive: !supersede })),
  }),

  deleteSnapshot: change({
    summary: 'Deletes a snapshot, and the backups and images in it',
    input: exactly({ stack: ANY_STACK, snapshot: text("The snapshot's name or id.") }, 'stack', 'snapshot'),
    async run(context, input): Promise<void> {
      const stack = await requireStack(context, input.stack);
      const { id } = await requireSnapshot(context, stack, input.snapshot);
      await deleteSnapshot(context.supervisor, await context.access.caller(stack), stack, id);
    },
  }),
};
