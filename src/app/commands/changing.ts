// The commands that plan and start operations. Each returns once its operation has started; `follow` waits for it.
import { checkHome, type Home } from '../../clouds/clouds.js';
import {
  type ApplyOptions,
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
  Refusal,
  readCurrent,
  type StackChange,
  type Standing,
  standingOf,
  takeSnapshot,
} from '../../engine/index.js';
import type { StackSummary } from '../../store/index.js';
import { fromPlain, type ValueMap } from '../../template/index.js';
import { type Context, change, query } from '../command.js';
import { NOTHING_KEPT } from '../goals/build-goal.js';
import { requireSnapshot } from '../goals/earlier-goals.js';
import { goalOfInput, presentGoal } from '../goals/sources.js';
import { PLAN_TARGET, type Planned, type PlanTarget, planTarget, TARGET } from '../goals/targets.js';
import { ANY_STACK, APPROVAL, ROOT_STACK, SETTINGS, STACK_INPUT, type StackAddress, SUPERSEDE } from '../inputs.js';
import { findRootStack, requireStack } from '../lookup.js';
import { type PlanReport, planReport } from '../reports/reports.js';
import { effectsOf, readPlan, type SavedPlan, type SavedReport, type Settings, writePlan } from '../saved-plans.js';
import { exactly, flag, oneOf, orNull, refined, text, whole } from '../schema.js';
import { discreetly } from '../secrets/diagnostics.js';
import { stacksReadBy } from '../stack-order.js';

export interface Started {
  readonly id: string;
  /** The number of the operation in the stack's history. */
  readonly operation: number;
  /** The sequence number of the last event before this operation. */
  readonly after: number;
}

/** Each client's last plan, so that `up` after `plan` in one process need not plan again. */
const lastPlans = new WeakMap<Context, Planned & { readonly target: PlanTarget }>();

const SAVED_PLAN = exactly({ stack: ROOT_STACK, saved: text('As "plan" gave it.') }, 'stack', 'saved');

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

async function apply(context: Context, { caller, request, plan }: Planned, options: ApplyOptions): Promise<Started> {
  const { supervisor, catalog, access } = context;
  const after = await lastEvent(context, request.stack);
  const applying = applyGoal(supervisor, caller, request, plan, { ...options, maxStacks: access.rules?.maxStacks });
  const { stackId, operation } = await discreetly(catalog, plan.parsedGoal, applying);
  return { id: stackId, operation, after };
}

function reportOf({ catalog }: Context, { plan, kept, request }: Planned, settings: Settings): PlanReport {
  if (request.stack) return planReport(catalog, plan, kept, settingChanges(request.stack, settings));
  // A stack with no resources is still something that `up` would store.
  const isEmpty = plan.root.items.length === 0;
  const made: StackChange = { kind: 'stack', name: request.name, action: 'create', impact: null };
  return planReport(catalog, plan, kept, isEmpty ? [made] : []);
}

/** Refuses a stack that another process is working on. */
async function freeStack(context: Context, name: string): Promise<StackSummary | undefined> {
  const { supervisor, store } = context;
  const stack = await findRootStack(context, name);
  if (!stack) return undefined;
  await supervisor.outwaitSilentHolder(stack.id);
  checkIsFree(supervisor, await readCurrent(supervisor, store.tree(stack.id)));
  return stack;
}

/** A service has one key for all projects, so a plan that opens may still be another project's. */
async function openSaved(context: Context, name: string, text: string): Promise<SavedPlan> {
  const saved = readPlan(context.store.keys, name, text);
  const { projectId } = context.access;
  if (projectId !== undefined && projectId !== saved.projectId)
    throw new Refusal('invalid', 'The plan is foreign: it was made in another project. Nothing was changed.');
  return saved;
}

const stale = (why: string): Refusal =>
  new Refusal('stale', `The plan is stale: ${why}. Nothing was changed. Plan again.`);

/** Plans again, and starts the operation only if that gives the very plan that was saved. */
async function applySaved(context: Context, name: string, saved: SavedPlan): Promise<Started> {
  const { target, settings, home, effects, approval } = saved;
  const stack = await freeStack(context, name);
  checkHome(`${name} of this plan`, home, (await context.access.caller(stack)).home as unknown as Home);
  const standing = await standingOf(context.supervisor, stack, approval);
  const hasChanged = stale(`the stack ${name} has changed since it was made`);
  if (standing === 'applied') throw stale('it has been applied already');
  if (standing === 'stale') throw hasChanged;

  const isResumed = standing === 'begun';
  const again = await planTarget(context, name, target, !isResumed);
  const { base, parsedGoal, isValid } = again.plan;
  if (!isResumed && base !== approval.base) throw hasChanged;
  if (parsedGoal.goalId !== approval.goal)
    throw stale('a published template or an environment of the service has changed');
  if (!isResumed && isValid && effectsOf(context.store.keys, again.plan) !== effects)
    throw stale('something that it read in the cloud, or in another stack, has changed');
  // Outputs that the plan had to take as unknown are known by now, and may show faults.
  const planned = target.awaited && !isResumed ? await planTarget(context, name, target, false) : again;
  if (planned.plan.base !== base) throw hasChanged;
  return apply(context, planned, { ...settings, approval: { ...approval, base }, exclusive: true });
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
        save: flag('Also give the plan as the text of a file, for "applySaved".'),
      },
      'stack',
      'target',
    ),
    async run(context, { stack: name, target, exclusive, save, ...settings }): Promise<PlanReport> {
      const { supervisor, store, catalog, access } = context;
      if (save && !target.input) throw new Refusal('invalid', 'Only the plan of a template can be saved.');
      if (exclusive) await freeStack(context, name);
      if (target.delete) {
        const stack = await requireStack(context, name);
        return planReport(catalog, await planDelete(supervisor, await access.caller(stack), stack), NOTHING_KEPT, []);
      }
      const planned = await planTarget(context, name, target, true);
      if (!target.awaited) lastPlans.set(context, { ...planned, target });
      const report = reportOf(context, planned, settings);
      if (!save || !report.valid) return report;
      const { changes, stack_changes, kept, diagnostics, approval } = report;
      const home = planned.caller.home as unknown as Home;
      const projectId = access.projectId ?? planned.caller.projectId;
      const intent = { target, settings, approval, home, projectId, effects: effectsOf(store.keys, planned.plan) };
      return { ...report, saved: writePlan(store.keys, name, { changes, stack_changes, kept, diagnostics }, intent) };
    },
  }),

  showSaved: query({
    summary: 'Checks that a saved plan is whole, and gives what it showed and whether it can still be applied',
    role: 'member',
    input: SAVED_PLAN,
    async run(context, { stack, saved }): Promise<SavedReport & { readonly standing: Standing }> {
      const { report, approval } = await openSaved(context, stack, saved);
      return {
        ...report,
        standing: await standingOf(context.supervisor, await findRootStack(context, stack), approval),
      };
    },
  }),

  applySaved: change({
    summary: 'Does what a saved plan showed, or nothing',
    input: SAVED_PLAN,
    run: async (context, { stack, saved }): Promise<Started> =>
      applySaved(context, stack, await openSaved(context, stack, saved)),
  }),

  stacksRead: query({
    summary: "Names the stacks whose outputs a template reads, or without one the stack's own template",
    role: 'member',
    input: exactly({ stack: ROOT_STACK, input: STACK_INPUT }, 'stack'),
    async run(context, { stack: name, input }): Promise<string[]> {
      const parsedGoal = input
        ? (await goalOfInput(context, input, await findRootStack(context, name))).parsedGoal
        : await presentGoal(context, await requireStack(context, name));
      return stacksReadBy(context.catalog, parsedGoal, name);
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
      const last = lastPlans.get(context);
      lastPlans.delete(context);
      const isPlanned = approval && last?.target === target && last.request.name === stack;
      const planned = isPlanned ? last : await planTarget(context, stack, target, false);
      return apply(context, planned, { approval, tags, timeoutMinutes, rollback, exclusive: !supersede });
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
      {
        stack: ANY_STACK,
        operation: refined(whole(1), { description: 'Refuse if another operation than this one is in progress.' }),
        rollback: flag('Then return to the last goal that was reached.'),
        approval: APPROVAL,
      },
      'stack',
    ),
    run: (context, { stack, operation, rollback = false, approval }): Promise<Started> =>
      start(context, stack, (...on) => cancel(context.supervisor, ...on, { operation, rollback, approval })),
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
