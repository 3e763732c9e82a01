// The commands that change stacks. Each starts an operation and returns; `show` and `events` follow it.
import {
  type ApplyOptions,
  type Caller,
  checkIsFree,
  clearHook,
  type ListedResource,
  listResources,
  MAX_NESTING,
  markHealth,
  type Plan,
  type PlanRequest,
  Program,
  pathOf,
  Refusal,
  signalResource,
} from '../engine/index.js';
import { getRoot, listOperations, type StackSummary } from '../store/index.js';
import { type Json, suggest } from '../template/index.js';
import { findStack } from './access.js';
import { goalOf, type StackInput } from './input.js';
import { type HookReport, type PlanReport, planReport, type StackDetails } from './reports.js';
import { deleteSnapshot, earlierGoal, restoreRequest } from './snapshots.js';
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

export type UpOptions = Pick<ApplyOptions, 'approval' | 'tags' | 'timeoutMinutes' | 'rollback'>;

export interface Started {
  readonly id: string;
  /** The sequence number of the last event before this operation. */
  readonly after: number;
}

interface Planned {
  readonly target: Target;
  readonly caller: Caller;
  readonly request: PlanRequest;
  readonly plan: Plan;
}

const EXCLUSIVE = { exclusive: true };

export class Stacks extends StackReader {
  /** So that `up` after `plan` need not plan again. */
  private planned: Planned | undefined;

  private async previousGoal(stack: StackSummary): Promise<number> {
    const reached = (await listOperations(this.runtime.store.db, stack.id)).filter(
      ({ status }) => status === 'COMPLETE',
    );
    const previous = reached.findLast(({ goalId }) => goalId !== stack.goalId);
    if (!previous)
      throw new Refusal(
        'not-supported',
        `The stack ${stack.name} has reached no other goal, so there is nothing to return to.`,
      );
    return previous.number;
  }

  private async requestFor(name: string, target: Target): Promise<[Caller, PlanRequest]> {
    const { runtime, access } = this;
    if (!('input' in target)) {
      const stack = await this.stack(name);
      const caller = await access.caller(stack);
      if ('repair' in target) {
        const program = await runtime.engine.host.programs.load(stack.id, stack.goalId);
        return [caller, { name: stack.name, stack, program, refresh: true }];
      }
      if ('snapshot' in target) return [caller, await restoreRequest(runtime, stack, target.snapshot)];
      return [
        caller,
        {
          ...(await earlierGoal(runtime, stack, target.rollbackTo ?? (await this.previousGoal(stack)))),
          action: 'ROLLBACK',
        },
      ];
    }
    const stack = await findStack(runtime, access, name);
    const caller = await access.caller(stack);
    const { unset = [] } = target.input;
    const earlier = stack && (await runtime.engine.host.programs.load(stack.id, stack.goalId));
    const chosen = earlier?.goal.use?.filter((each) => !unset.includes(each));
    const program = new Program(await runtime.registry.pin(caller, goalOf(target.input), chosen));
    program.keepParameters(new Map([...(earlier?.givenParameters ?? [])].filter(([each]) => !unset.includes(each))));
    return [caller, { name: stack?.name ?? name, stack, program }];
  }

  private async makePlan(name: string, target: Target): Promise<Planned> {
    const [caller, asked] = await this.requestFor(name, target);
    const request = { refresh: target.refresh, checkQuotas: !target.skipQuotas, ...asked };
    return { target, caller, request, plan: await this.runtime.engine.plan(caller, request) };
  }

  /** With `exclusive`, a stack that another process is working on is refused. */
  async plan(name: string, target: Target, { exclusive = false } = {}): Promise<PlanReport> {
    const stack = exclusive ? await findStack(this.runtime, this.access, name) : undefined;
    const root = stack && (await getRoot(this.runtime.store.db, stack.id));
    if (stack && root) checkIsFree(stack, root);
    this.planned = await this.makePlan(name, target);
    return planReport(this.planned.plan);
  }

  private async lastEvent(stack: StackSummary | undefined): Promise<number> {
    return (stack && (await this.events(stack.id, { last: 1 }))[0]?.sequence) ?? 0;
  }

  async up(name: string, target: Target, options: UpOptions = {}): Promise<Started> {
    const isPlanned = this.planned?.target === target && this.planned.request.name === name;
    const { caller, request, plan } = isPlanned ? (this.planned as Planned) : await this.makePlan(name, target);
    this.planned = undefined;
    const after = await this.lastEvent(request.stack);
    const { approval, tags, timeoutMinutes, rollback } = options;
    const { maxStacks } = this.access;
    return {
      id: await this.runtime.engine.apply(caller, request, plan, {
        approval,
        tags,
        timeoutMinutes,
        rollback,
        maxStacks,
        ...EXCLUSIVE,
      }),
      after,
    };
  }

  private async start(
    name: string,
    operation: (caller: Caller, stack: StackSummary) => Promise<unknown>,
  ): Promise<Started> {
    const stack = await this.stack(name);
    const after = await this.lastEvent(stack);
    await operation(await this.access.caller(stack), stack);
    return { id: stack.id, after };
  }

  down(name: string): Promise<Started> {
    return this.start(name, (caller, stack) => this.runtime.engine.delete(caller, stack, EXCLUSIVE));
  }

  act(name: string, action: 'SUSPEND' | 'RESUME' | 'CHECK'): Promise<Started> {
    return this.start(name, (caller, stack) => this.runtime.engine.act(caller, stack, action, EXCLUSIVE));
  }

  cancel(name: string, { rollback = false } = {}): Promise<Started> {
    return this.start(name, (caller, stack) => this.runtime.engine.cancel(caller, stack, { rollback }));
  }

  takeSnapshot(name: string, snapshotName: string | null = null): Promise<Started> {
    return this.start(name, (caller, stack) => this.runtime.engine.snapshot(caller, stack, snapshotName, EXCLUSIVE));
  }

  async deleteSnapshot(name: string, snapshot: string): Promise<void> {
    await this.start(name, (caller, stack) => deleteSnapshot(this.runtime, caller, stack, snapshot));
  }

  /** The resource at `path`, which must exist, and the stack that holds it. */
  private async resourceAt(name: string, path: string): Promise<ListedResource> {
    const listed = await listResources(this.runtime.store, await this.stack(name), MAX_NESTING);
    const resource = listed.find((each) => each.path.join('/') === path);
    if (resource) return resource;
    const suggestion =
      suggest(
        path,
        listed.map((each) => each.path.join('/')),
      ) ?? '';
    throw new Refusal('not-found', `The stack ${name} has no resource "${path}". ${suggestion}`.trim());
  }

  async markHealth(name: string, path: string, unhealthy: boolean, reason?: string): Promise<void> {
    const resource = await this.resourceAt(name, path);
    await markHealth(this.runtime.engine.host, resource.stack, resource.name, unhealthy, reason);
  }

  async signal(name: string, path: string, payload: Json = null): Promise<void> {
    const resource = await this.resourceAt(name, path);
    await this.access.caller(resource.stack);
    await signalResource(this.runtime.engine.host, resource.stack, resource.name, payload);
  }

  /** The resources that wait at a hook. */
  async hooks(name: string): Promise<HookReport[]> {
    const tree = await this.runtime.engine.host.trees.read((await this.stack(name)).id);
    return [...tree.instances()].flatMap((instance) => {
      const { hook } = instance.progress;
      return hook ? { path: pathOf(instance).join('/'), hook } : [];
    });
  }

  async clearHook(name: string, path: string, hook: string): Promise<void> {
    const resource = await this.resourceAt(name, path);
    await clearHook(this.runtime.engine.host, resource.stack, resource.name, hook);
  }

  /** Without paths, protects the stack from deletion. With them, protects those resources from replacement and removal. */
  async protect(name: string, paths: readonly string[], isProtected: boolean): Promise<StackDetails['protected']> {
    if (isProtected) for (const path of paths) await this.resourceAt(name, path);
    await this.runtime.engine.protect(await this.stack(name), ({ stack, resources = [] }) => ({
      stack: paths.length === 0 ? isProtected : stack,
      resources: [...resources.filter((path) => !paths.includes(path)), ...(isProtected ? paths : [])],
    }));
    return (await this.show(name, { outputs: false })).protected;
  }
}
