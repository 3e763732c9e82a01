// The commands that change stacks. Each starts an operation and returns; `follow` waits for it.

import type {
  ApplyOptions,
  Caller,
  Goal,
  Kept,
  ListedResource,
  OperationHandle,
  Plan,
  PlanRequest,
  StackChange,
  Supervisor,
} from '../engine/index.js';
import {
  actOn,
  applyGoal,
  cancel,
  checkIsFree,
  clearHook,
  deleteSnapshot,
  deleteStack,
  differences,
  listResources,
  MAX_NESTING,
  markHealth,
  pathOf,
  planDelete,
  planGoal,
  Refusal,
  readCurrent,
  setProtection,
  signalResource,
  takeSnapshot,
  undoRequest,
} from '../engine/index.js';
import type { StackSummary } from '../store/index.js';
import type { Json, ValueMap } from '../template/index.js';
import { fromPlain, suggest } from '../template/index.js';
import { findStack } from './access.js';
import { earlierGoal, previousGoal, requireSnapshot, restoreRequest } from './earlier-goals.js';
import type { StackInput } from './input.js';
import { NOTHING_KEPT, nextGoal } from './next-goal.js';
import type { HookReport, PlanReport, StackDetails } from './reports.js';
import { planReport } from './reports.js';
import { StackReader } from './stack-reader.js';

/**
 * What a stack should become: a template, an entry of its history (by default the goal before), a snapshot, or with
 * `repair` its present goal.
 */
export type Target = (
  | { readonly input: StackInput }
  | { readonly rollbackTo: number | null }
  | { readonly snapshot: string }
  | { readonly repair: true }
) & {
  /** Take into account what was changed in the cloud by hand. A repair always does. */
  readonly refresh?: boolean;
  readonly skipQuotas?: boolean;
};

/** What can be planned: a goal, the stack's deletion, or the rollback after a cancel. */
export type PlanTarget = Target | { readonly delete: true } | { readonly undo: true };

/** Those that are absent stay as they are. */
export type Settings = Pick<ApplyOptions, 'tags' | 'timeoutMinutes' | 'rollback'>;

export type UpOptions = Settings & Pick<ApplyOptions, 'approval'>;

export interface PlanOptions extends Settings {
  /** Refuse a stack that another process is working on. */
  readonly exclusive?: boolean;
}

export interface Started {
  readonly id: string;
  /** The number of the operation in the stack's history. */
  readonly operation: number;
  /** The sequence number of the last event before this operation. */
  readonly after: number;
}

interface Planned {
  readonly target: PlanTarget;
  readonly caller: Caller;
  readonly request: PlanRequest;
  readonly kept: Kept;
  readonly plan: Plan;
}

const EXCLUSIVE = { exclusive: true };

function settingChanges(stack: StackSummary, given: Settings): StackChange[] {
  const valuesOf = ({ tags, timeoutMinutes, rollback }: Settings): ValueMap =>
    fromPlain({ tags, timeout: timeoutMinutes, rollback }) as ValueMap;
  return differences('setting', valuesOf(stack), new Map([...valuesOf(stack), ...valuesOf(given)]));
}

export class Stacks extends StackReader {
  /** The last plan, so that `up` after `plan` need not plan again. */
  private planned: Planned | undefined;

  private async storedGoal(stack: StackSummary, target: Exclude<PlanTarget, { input: unknown }>): Promise<PlanRequest> {
    const { runtime } = this;
    if ('undo' in target) return undoRequest(runtime.supervisor, stack);
    if ('snapshot' in target) return restoreRequest(runtime, stack, target.snapshot);
    if ('rollbackTo' in target) {
      const number = target.rollbackTo ?? (await previousGoal(runtime, stack));
      return { ...(await earlierGoal(runtime, stack, number)), action: 'ROLLBACK' };
    }
    const parsedGoal = await runtime.supervisor.parsedGoals.load(stack.id, stack.goalId);
    return { name: stack.name, stack, parsedGoal, refresh: true };
  }

  private async requestFor(name: string, target: PlanTarget): Promise<Omit<Planned, 'plan' | 'target'>> {
    const { runtime, access } = this;
    if (!('input' in target)) {
      const stack = await this.stack(name);
      return { caller: await access.caller(stack), request: await this.storedGoal(stack, target), kept: NOTHING_KEPT };
    }
    const stack = await findStack(runtime, access, name);
    const caller = await access.caller(stack);
    const earlier = stack && (await runtime.supervisor.parsedGoals.load(stack.id, stack.goalId));
    const pin = (goal: Goal, chosen?: readonly string[]): Promise<Goal> => runtime.registry.pin(caller, goal, chosen);
    const { parsedGoal, kept } = await nextGoal(target.input, earlier, pin);
    return { caller, request: { name: stack?.name ?? name, stack, parsedGoal }, kept };
  }

  private async makePlan(name: string, target: PlanTarget, isShown: boolean): Promise<Planned> {
    const { caller, kept, request: asked } = await this.requestFor(name, target);
    const { refresh, skipQuotas = asked.isUndo } = target as Target;
    const request = { refresh, checkQuotas: !skipQuotas, isShown, ...asked };
    return { target, caller, request, kept, plan: await planGoal(this.runtime.supervisor, caller, request) };
  }

  async plan(name: string, target: PlanTarget, { exclusive, ...settings }: PlanOptions = {}): Promise<PlanReport> {
    const { supervisor, store } = this.runtime;
    const busy = exclusive ? await findStack(this.runtime, this.access, name) : undefined;
    if (busy) checkIsFree(supervisor, await readCurrent(supervisor, store.tree(busy.id)));
    if ('delete' in target) {
      const stack = await this.stack(name);
      return planReport(await planDelete(supervisor, await this.access.caller(stack), stack), NOTHING_KEPT, []);
    }
    this.planned = await this.makePlan(name, target, true);
    const { plan, kept, request } = this.planned;
    if (request.stack) return planReport(plan, kept, settingChanges(request.stack, settings));
    // A stack with no resources is still something that `up` would store.
    const isEmpty = plan.root.items.length === 0;
    return planReport(plan, kept, isEmpty ? [{ kind: 'stack', name, action: 'create', impact: null }] : []);
  }

  private async lastEvent(stack: StackSummary | undefined): Promise<number> {
    return (stack && (await this.runtime.store.tree(stack.id).events({ limit: 1 }))[0]?.sequence) ?? 0;
  }

  async up(name: string, target: Target, options: UpOptions = {}): Promise<Started> {
    const { approval, tags, timeoutMinutes, rollback } = options;
    const isPlanned = approval && this.planned?.target === target && this.planned.request.name === name;
    const { caller, request, plan } = isPlanned ? (this.planned as Planned) : await this.makePlan(name, target, false);
    this.planned = undefined;
    const after = await this.lastEvent(request.stack);
    const settings = { approval, tags, timeoutMinutes, rollback, maxStacks: this.access.maxStacks, ...EXCLUSIVE };
    const { stackId, operation } = await applyGoal(this.runtime.supervisor, caller, request, plan, settings);
    return { id: stackId, operation, after };
  }

  private async start(
    name: string,
    submit: (supervisor: Supervisor, caller: Caller, stack: StackSummary) => Promise<OperationHandle>,
  ): Promise<Started> {
    const stack = await this.stack(name);
    const after = await this.lastEvent(stack);
    const { operation } = await submit(this.runtime.supervisor, await this.access.caller(stack), stack);
    return { id: stack.id, operation, after };
  }

  down(name: string, { approval }: Pick<UpOptions, 'approval'> = {}): Promise<Started> {
    return this.start(name, (...on) => deleteStack(...on, { approval, ...EXCLUSIVE }));
  }

  act(name: string, action: 'SUSPEND' | 'RESUME' | 'CHECK'): Promise<Started> {
    return this.start(name, (...on) => actOn(...on, action, EXCLUSIVE));
  }

  cancel(
    name: string,
    { rollback = false, approval }: Pick<UpOptions, 'rollback' | 'approval'> = {},
  ): Promise<Started> {
    return this.start(name, (...on) => cancel(...on, { rollback, approval }));
  }

  takeSnapshot(name: string, snapshotName: string | null = null): Promise<Started> {
    return this.start(name, (...on) => takeSnapshot(...on, snapshotName, EXCLUSIVE));
  }

  async deleteSnapshot(name: string, snapshot: string): Promise<void> {
    const stack = await this.stack(name);
    const { id } = await requireSnapshot(this.runtime, stack, snapshot);
    await deleteSnapshot(this.runtime.supervisor, await this.access.caller(stack), stack, id);
  }

  /** The stack, once the caller's cloud has been found to be its own. */
  private async stackAtHome(name: string): Promise<StackSummary> {
    const stack = await this.stack(name);
    await this.access.caller(stack);
    return stack;
  }

  /** The resource at `path`, which must exist, and the stack that holds it. */
  private async resourceAt(stack: StackSummary, path: string): Promise<ListedResource> {
    const listed = await listResources(this.runtime.store, stack, MAX_NESTING);
    const paths = listed.map((each) => each.path.join('/'));
    const resource = listed[paths.indexOf(path)];
    if (resource) return resource;
    throw new Refusal(
      'not-found',
      `The stack ${stack.name} has no resource "${path}". ${suggest(path, paths) ?? ''}`.trim(),
    );
  }

  async markHealth(name: string, path: string, unhealthy: boolean, reason?: string): Promise<void> {
    const resource = await this.resourceAt(await this.stackAtHome(name), path);
    await markHealth(this.runtime.supervisor, resource.stack, resource.name, unhealthy, reason);
  }

  async signal(name: string, path: string, payload: Json = null): Promise<void> {
    const resource = await this.resourceAt(await this.stackAtHome(name), path);
    await signalResource(this.runtime.supervisor, resource.stack, resource.name, payload);
  }

  /** The resources that wait at a hook. */
  async hooks(name: string): Promise<HookReport[]> {
    const tree = await this.runtime.supervisor.trees.read((await this.stack(name)).id);
    return [...tree.instances()].flatMap((instance) => {
      const { hook } = instance.features;
      return hook ? { path: pathOf(instance).join('/'), hook } : [];
    });
  }

  async clearHook(name: string, path: string, hook: string): Promise<void> {
    const resource = await this.resourceAt(await this.stackAtHome(name), path);
    await clearHook(this.runtime.supervisor, resource.stack, resource.name, hook);
  }

  /** Without paths, protects the stack from deletion. With them, protects those resources from any loss. */
  async protect(name: string, paths: readonly string[], isProtected: boolean): Promise<StackDetails['protected']> {
    const stack = await this.stackAtHome(name);
    const before = (await this.show(stack.id, { outputs: false })).protected;
    for (const path of paths) if (isProtected || !before.resources.includes(path)) await this.resourceAt(stack, path);
    const { stack: ofStack = false, resources = [] } = await setProtection(
      this.runtime.supervisor,
      stack,
      paths,
      isProtected,
    );
    return { stack: ofStack, resources };
  }
}
