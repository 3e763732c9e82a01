// Requests that give a stack a goal: first a plan, and then the operation that carries it out.

import { randomUUID } from 'node:crypto';
import type { StackSettings, StackSummary, TreeRecords } from '../../store/index.js';
import { UNKNOWN } from '../../template/index.js';
import { readRestoring } from '../apply/snapshots.js';
import { Answers } from '../model/answers.js';
import { REFUSED_CHANGE, Refusal } from '../model/errors.js';
import type { Goal, PackedGoal } from '../model/goal.js';
import { packGoal } from '../model/goal.js';
import { rootLayout } from '../model/layout.js';
import type { ParsedGoal } from '../model/parsed-goal.js';
import { requireInstance } from '../model/paths.js';
import type { Approval, OperationHandle, OperationRequest } from '../model/request.js';
import { requestOf } from '../model/request.js';
import { shownGoal } from '../model/shown.js';
import type { StackAction } from '../model/stack-actions.js';
import type { Findings } from '../ownership/findings.js';
import type { Supervisor } from '../ownership/supervisor.js';
import { refreshOf } from '../plan/drift.js';
import { makePlan } from '../plan/make-plan.js';
import type { Plan } from '../plan/plan.js';
import { invalid } from '../plan/plan.js';
import { judged } from '../plan/policies.js';
import { QuotaCheck } from '../plan/quota.js';
import type { Restoring } from '../plan/restore.js';
import { upToDateIn } from '../plan/up-to-date.js';
import type { Caller } from './caller.js';
import { evaluatorFor } from './caller.js';
import type { Current } from './stack-checks.js';
import {
  baseOf,
  checkIsLiveRoot,
  checkRoomFor,
  checkStackName,
  NO_STACK,
  readCurrent,
  stalePlan,
} from './stack-checks.js';
import type { StartOptions } from './submit.js';
import { insertStack, interruptedOperation, newRootStack, requestFor, startOrResume } from './submit.js';

export interface PlanRequest {
  readonly name: string;
  /** Absent for a new stack. */
  readonly stack?: StackSummary;
  readonly parsedGoal: ParsedGoal;
  /** For a return to an earlier goal. */
  readonly action?: 'ROLLBACK';
  /** The rollback follows the cancelling of the stack's newest operation. */
  readonly isUndo?: boolean;
  /** Take into account what was changed in the cloud by hand. */
  readonly refresh?: boolean;
  /** Do that only at or under these paths. */
  readonly only?: readonly string[];
  /** The instances to replace, as `instancesToReplace` gives them. */
  readonly replace?: readonly string[];
  /** Other stacks that will change first. The plan takes their outputs as unknown. */
  readonly awaited?: readonly string[];
  readonly checkQuotas?: boolean;
  /** For a restore. */
  readonly snapshotId?: string;
  /** Someone will read the plan, so it also compares parameters, outputs and rules. */
  readonly isShown?: boolean;
}

export interface ApplyOptions extends StartOptions, Omit<StackSettings, 'updatedAt'> {
  /** What a user has seen and agreed to. Without it, the request is its own consent. */
  readonly approval?: Approval;
  /** The goal owes nothing to the stack's present one, so it may follow whatever has happened since its plan. */
  readonly isAbsolute?: boolean;
  /** As Heat does, start even though a resource's type or a restriction will refuse its change, and fail there. */
  readonly failLate?: boolean;
  /** Refuse a new stack if the project has this many. */
  readonly maxStacks?: number;
}

/** A plan and its apply both need a goal's fingerprint, which is costly for a large one. */
const packedGoals = new WeakMap<Goal, PackedGoal>();

/** With the stack's fence at the time of the plan. */
const findings = new WeakMap<Plan, Findings & { readonly fence: number | undefined }>();

function packed({ store }: Supervisor, { goal }: ParsedGoal): PackedGoal {
  if (!packedGoals.has(goal)) packedGoals.set(goal, packGoal(store.keys, goal));
  return packedGoals.get(goal) as PackedGoal;
}

async function restoringOf(records: TreeRecords, current: Current, snapshotId: string): Promise<Restoring> {
  const interrupted = await interruptedOperation(records, current);
  const isResumed = interrupted?.action === 'RESTORE' && requestOf(interrupted).snapshotId === snapshotId;
  return readRestoring(records, snapshotId, isResumed ? interrupted.number : undefined);
}

async function checkSnapshotStands({ snapshots }: TreeRecords, { name, snapshotId }: PlanRequest): Promise<void> {
  if (snapshotId && (await snapshots.get(snapshotId))?.status !== 'COMPLETE') throw stalePlan(name);
}

/** What was asked of the stack's newest operation, if that was interrupted. */
async function interruptedRequest(supervisor: Supervisor, { id }: StackSummary): Promise<OperationRequest | undefined> {
  const records = supervisor.store.tree(id);
  const interrupted = await interruptedOperation(records, await readCurrent(supervisor, records));
  return interrupted && requestOf(interrupted);
}

/** `begun`: its own operation was interrupted. `applied`: that operation has completed, and none has followed. */
export type Standing = 'fresh' | 'begun' | 'applied' | 'stale';

export async function standingOf(
  supervisor: Supervisor,
  stack: StackSummary | undefined,
  { base, savedPlan }: Approval,
): Promise<Standing> {
  if (!stack) return base === NO_STACK ? 'fresh' : 'stale';
  const records = supervisor.store.tree(stack.id);
  const current = await readCurrent(supervisor, records);
  if (base === baseOf(current.stack, current.root)) return 'fresh';
  const newest = await records.operations.get(current.root.operation);
  if (!newest || newest.action === 'ROLLBACK' || requestOf(newest).approval?.savedPlan !== savedPlan) return 'stale';
  return newest.status === 'IN_PROGRESS' ? 'begun' : newest.status === 'COMPLETE' ? 'applied' : 'stale';
}

/** Instances are named by id, so that an operation that is resumed does not replace its own replacements. */
export async function instancesToReplace(
  supervisor: Supervisor,
  stack: StackSummary,
  paths: readonly string[],
): Promise<string[]> {
  const tree = await supervisor.trees.read(stack.id);
  const begun = new Set((await interruptedRequest(supervisor, stack))?.replace);
  return paths.flatMap((path) => {
    const { stack: holder, name, placement } = requireInstance(tree, path);
    if (placement.external) throw new Refusal('invalid', `"${path}" is external, so the stack cannot replace it.`);
    const ids = holder.named(name).map(({ id }) => id);
    return ids.some((id) => begun.has(id)) ? ids.filter((id) => begun.has(id)) : ids;
  });
}

/** An undo takes back only its own operation's work. What an earlier failed one made may have been in use since. */
function returnsToOf({ action, isUndo }: PlanRequest, current: Current | undefined): number | undefined {
  if (isUndo) return current && current.root.operation - 1;
  return action === 'ROLLBACK' ? (current?.root.settled ?? undefined) : undefined;
}

export async function planGoal(supervisor: Supervisor, caller: Caller, request: PlanRequest): Promise<Plan> {
  const { store, catalog, parsedGoals } = supervisor;
  const { name, stack, parsedGoal, snapshotId } = request;
  if (stack) checkIsLiveRoot(stack);
  else checkStackName(name);
  parsedGoal.goalId ||= packed(supervisor, parsedGoal).id;
  parsedGoals.makeRoomFor(parsedGoal);

  const records = stack && store.tree(stack.id);
  const current = records && (await readCurrent(supervisor, records));
  const { projectId } = stack ?? caller;
  const answers = new Answers();
  const evaluator = await evaluatorFor(supervisor, caller, stack, {
    makesNothing: true,
    keepsLists: request.refresh,
    answers,
  });
  evaluator.options.tree?.checkIsReadable();
  const plan = await makePlan(evaluator, parsedGoal, {
    identity: { id: stack?.id ?? UNKNOWN, name, projectId, region: caller.region },
    missing: 'error',
    isShown: request.isShown,
    refresh: refreshOf({ ...request, returnsTo: returnsToOf(request, current) }),
    awaited: request.awaited,
    quotas: request.checkQuotas ? new QuotaCheck(catalog, evaluator.cloud) : undefined,
    restoring: records && current && snapshotId ? await restoringOf(records, current, snapshotId) : undefined,
    gate: {
      protectedPaths: current?.root.protection.resources ?? [],
      undone: request.isUndo ? current?.root.operation : undefined,
    },
  });
  // If the snapshot's deletion has begun, the plan would only say that the cloud lacks a backup.
  if (records) await checkSnapshotStands(records, request);
  // The request may have built on the goal that `stack` names, so that goal is part of the base.
  const based = plan.basedOn(stack && current ? baseOf(stack, current.root) : NO_STACK);
  const user = { id: caller.userId, name: caller.userName };
  const final = await judged(based, catalog, { stack: { name, projectId }, user, cloud: evaluator.cloud });
  const { tree } = evaluator.options;
  // A repair and a restore decide by more than the template and the records.
  const isPlain = tree && !request.refresh && !snapshotId;
  const upToDate = isPlain ? new WeakMap([[tree, await upToDateIn(evaluator, tree, plan.root)]]) : undefined;
  const time = supervisor.clock.now();
  findings.set(final, { ids: evaluator.names.lastingIds, answers, upToDate, time, fence: current?.root.fence });
  return final;
}

function checkApproval({ name }: PlanRequest, plan: Plan, approval: Approval | undefined): void {
  if (approval && approval.base !== plan.base) throw stalePlan(name);
  if (approval && approval.goal !== plan.parsedGoal.goalId)
    throw new Refusal(
      'stale',
      'The template, its files or its parameters are not those that were planned. Plan again.',
    );
}

function actionOf({ stack, action, snapshotId }: PlanRequest, { state }: Current): StackAction {
  if (action) return action;
  if (snapshotId) return 'RESTORE';
  const isInterruptedCreate = state.action === 'CREATE' && state.status === 'IN_PROGRESS' && !state.isAttended;
  return !stack || isInterruptedCreate ? 'CREATE' : 'UPDATE';
}

/** Starts the operation that a plan of this request describes. */
export async function applyGoal(
  supervisor: Supervisor,
  caller: Caller,
  request: PlanRequest,
  plan: Plan,
  options: ApplyOptions = {},
): Promise<OperationHandle> {
  const { store, parsedGoals, clock, guests } = supervisor;
  const { name, stack, snapshotId, refresh, only, replace } = request;
  const { approval, exclusive, maxStacks, tags, timeoutMinutes, rollback } = options;
  checkApproval(request, plan, approval);
  const isBarred = plan.problems.some(
    ({ severity, code }) => severity === 'error' && !(options.failLate && code === REFUSED_CHANGE),
  );
  const id = stack?.id ?? randomUUID();
  const { projectId } = stack ?? caller;
  const layout = rootLayout(plan.parsedGoal, { id, name, projectId, region: caller.region }, 'error', () => {});
  if (isBarred || !layout) throw invalid(plan);
  if (!stack) await checkRoomFor(store.project(projectId), name, maxStacks);

  const { id: goalId, blobs } = packed(supervisor, plan.parsedGoal);
  parsedGoals.remember(goalId, plan.parsedGoal);
  const goal = { goalId, ...shownGoal(layout) };
  const asked = await requestFor(caller, id, { approval, refresh, only, replace, snapshotId });
  return supervisor.submit(id, async (transaction) => {
    if (!stack)
      await insertStack(transaction, newRootStack(id, name, caller, goal, clock.now()), caller.home, maxStacks);
    const current = await readCurrent(supervisor, transaction);
    await checkSnapshotStands(transaction, request);
    const action = actionOf(request, current);
    const settings = { tags, timeoutMinutes, rollback, updatedAt: action === 'CREATE' ? undefined : clock.now() };
    const bases = stack && !options.isAbsolute ? [plan.base] : [];
    await transaction.blobs.write(blobs);
    if (guests) await transaction.setGuests(guests);
    const handle = await startOrResume(supervisor, transaction, current, {
      action,
      ...asked,
      request: { ...asked.request, returnsTo: returnsToOf(request, current) },
      goal,
      settings,
      bases,
      exclusive,
    });
    const found = findings.get(plan);
    // An owner that has come since the plan may have changed any resource.
    if (found && (!stack || found.fence === current.root.fence))
      supervisor.findings.give({ rootId: id, number: handle.operation, goalId }, found);
    return handle;
  });
}
