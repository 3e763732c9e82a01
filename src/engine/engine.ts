// The engine's front: it checks each request, plans it, and hands it to the stack's owner through the store.
import { randomUUID } from 'node:crypto';
import type { Cloud } from '../plugin/index.js';
import {
  countStacks,
  type Database,
  getRoot,
  getStackByName,
  type NewOperation,
  packTags,
  type RootRow,
  type StackSettings,
  type StackSummary,
  startOperation,
  writeBlobs,
} from '../store/index.js';
import { diagnosticLine, type Json, UNKNOWN } from '../template/index.js';
import type { StackAction } from './actions.js';
import type { Catalog } from './catalog.js';
import { REFUSED_CHANGE } from './decide.js';
import { RELAYED } from './desired.js';
import { Refusal } from './errors.js';
import { packGoal } from './goal.js';
import { Host, type HostOptions } from './host.js';
import { rootLayout } from './layout.js';
import { postMessage } from './messages.js';
import { makePlan, type Plan } from './plan.js';
import { judged } from './policies.js';
import type { Program } from './program.js';
import { QuotaCheck } from './quota.js';
import { type Approval, type OperationRequest, type Protection, sealRequest } from './request.js';
import { startRollback } from './rollback.js';
import { Session } from './session.js';
import { shownGoal } from './shown.js';
import { readSnapshotData } from './snapshots.js';
import { checkIsIdle, checkIsLiveRoot, checkStackName, current } from './stack-checks.js';

export interface Caller {
  readonly projectId: string;
  readonly userId: string;
  readonly userName: string;
  readonly region?: string;
  /** For plans and reads, which end with the request. */
  readonly cloud: Cloud;
  /** For an operation, which outlives the request. It is asked for only when one starts. */
  credential(stackId: string): Promise<Json>;
  /** Recorded on a new stack: the cloud that it belongs to. */
  readonly home: Json;
}

export interface StartOptions {
  /** Refuse a stack that is busy, instead of superseding its operation. */
  readonly exclusive?: boolean;
}

export interface ApplyOptions extends StartOptions {
  /** Those that are absent stay as they are. */
  readonly tags?: readonly string[];
  readonly timeoutMinutes?: number | null;
  readonly rollback?: boolean;
  /** Stop rather than replace or delete what this does not hold. */
  readonly approval?: Approval;
  /** As Heat does, start even though a resource will refuse its change, and fail there. */
  readonly failLate?: boolean;
  /** Refuse a new stack if the project has this many. */
  readonly maxStacks?: number;
}

export interface PlanRequest {
  readonly name: string;
  /** Absent for a new stack. */
  readonly stack?: StackSummary;
  readonly program: Program;
  /** For a return to an earlier goal. */
  readonly action?: 'ROLLBACK';
  /** Take into account what was changed in the cloud by hand. */
  readonly refresh?: boolean;
  readonly checkQuotas?: boolean;
  /** For a restore. */
  readonly snapshotId?: string;
}

/** Checks a goal with no cloud and no stack. A parameter with no value is taken as unknown. */
export function validate(catalog: Catalog, program: Program): Promise<Plan> {
  const identity = { id: UNKNOWN, name: UNKNOWN, projectId: UNKNOWN } as const;
  return makePlan(new Session({ catalog }), program, { identity, missing: 'unknown', protectedPaths: [] });
}

export function invalid(plan: Plan): Refusal {
  const errors = plan.diagnostics.filter(({ severity }) => severity === 'error');
  const lines = errors.map((error) => (error.code === RELAYED ? error.message : diagnosticLine(error)));
  return new Refusal('invalid', lines.join('\n'), plan.diagnostics);
}

export class Engine {
  readonly host: Host;

  constructor(options: HostOptions) {
    this.host = new Host(options);
  }

  /** A view of a stack's tree for reading, through the caller's cloud. */
  async session(caller: Caller, stack?: Pick<StackSummary, 'rootId' | 'projectId'>): Promise<Session> {
    const { host } = this;
    const tree = stack && (await host.trees.read(stack.rootId));
    const projectId = stack?.projectId ?? caller.projectId;
    return new Session({
      catalog: host.catalog,
      services: host,
      cloud: caller.cloud,
      tree,
      projectId,
      region: caller.region,
    });
  }

  async plan(caller: Caller, { name, stack, program, snapshotId, refresh, checkQuotas }: PlanRequest): Promise<Plan> {
    const { store, programs } = this.host;
    if (stack) checkIsLiveRoot(stack);
    else checkStackName(name);
    programs.makeRoomFor(program);
    const root = stack && (await getRoot(store.db, stack.id));
    const { resources: protectedPaths = [] }: Protection = JSON.parse(root?.protection ?? '{}');
    const identity = {
      id: stack?.id ?? UNKNOWN,
      name,
      projectId: stack?.projectId ?? caller.projectId,
      region: caller.region,
    } as const;
    const plan = await makePlan(await this.session(caller, stack), program, {
      identity,
      missing: 'error',
      protectedPaths,
      refresh,
      quotas: checkQuotas ? new QuotaCheck(this.host.catalog, caller.cloud) : undefined,
      snapshots: snapshotId ? await readSnapshotData(store, snapshotId) : undefined,
      previous: async () =>
        stack && rootLayout(await programs.load(stack.id, stack.goalId), identity, 'unknown', () => {}),
    });
    return judged(plan, this.host.catalog, {
      stack: { name, projectId: identity.projectId },
      user: { id: caller.userId, name: caller.userName },
      cloud: caller.cloud,
    });
  }

  /** Starts the create or update that a plan of this request describes. Gives the stack's id. */
  async apply(caller: Caller, request: PlanRequest, plan: Plan, options: ApplyOptions = {}): Promise<string> {
    const { store, programs } = this.host;
    const { name, stack, snapshotId } = request;
    const isBarred = plan.problems.some(
      ({ severity, code }) => severity === 'error' && !(options.failLate && code === REFUSED_CHANGE),
    );
    const id = stack?.id ?? randomUUID();
    const projectId = stack?.projectId ?? caller.projectId;
    const layout = rootLayout(plan.program, { id, name, projectId, region: caller.region }, 'error', () => {});
    if (isBarred || !layout) throw invalid(plan);
    if (!stack) await this.checkRoomFor(store.db, caller, name, options);

    const packed = packGoal(store, plan.goal);
    programs.remember(packed.id, plan.program);
    const shown = { goalId: packed.id, ...shownGoal(layout) };
    const asked = await this.request(caller, id, { approval: options.approval, refresh: request.refresh, snapshotId });
    const settings: StackSettings = {
      tags: options.tags && packTags(options.tags),
      timeoutMinutes: options.timeoutMinutes,
      rollback: options.rollback === undefined ? undefined : Number(options.rollback),
    };
    await this.host.submit(id, async (db) => {
      if (!stack) await this.insertStack(db, caller, id, name, shown, options);
      const [now, root] = await current(db, id, options);
      if (now.action === 'SUSPEND')
        throw new Refusal('not-supported', 'A suspended stack cannot be updated. Resume it first.');
      const isAttended = this.host.isAttended(root);
      if (now.action === 'DELETE' && now.status === 'IN_PROGRESS' && isAttended)
        throw new Refusal('not-supported', 'A stack that is being deleted cannot be updated.');
      const isUnfinishedCreate = now.action === 'CREATE' && now.status === 'IN_PROGRESS' && (!stack || !isAttended);
      const action = request.action ?? (snapshotId ? 'RESTORE' : isUnfinishedCreate ? 'CREATE' : 'UPDATE');
      await writeBlobs(store, db, id, packed.blobs);
      const guests = JSON.stringify(this.host.guests);
      if (guests) await db.updateTable('roots').set({ guests }).where('id', '=', id).execute();
      await startOperation(
        db,
        root,
        { action, ...shown, ...asked },
        action === 'CREATE' ? settings : { ...settings, updatedAt: Date.now() },
      );
    });
    return id;
  }

  async checkRoomFor(db: Database, { projectId }: Caller, name: string, { maxStacks }: ApplyOptions): Promise<void> {
    if ((await getStackByName(db, projectId, name))?.depth === 0)
      throw new Refusal('exists', `The Stack (${name}) already exists.`);
    if (maxStacks !== undefined && (await countStacks(db, { projectId })) >= maxStacks) {
      throw new Refusal('limit', `The project has reached its limit of ${maxStacks} stacks. Delete some first.`);
    }
  }

  async insertStack(
    db: Database,
    caller: Caller,
    id: string,
    name: string,
    shown: Pick<NewOperation, 'goalId' | 'description' | 'parameters'>,
    options: ApplyOptions,
  ): Promise<void> {
    const { projectId, userId, userName } = caller;
    await this.host.store.backend.lock(db, `new stacks of ${projectId}`);
    await this.checkRoomFor(db, caller, name, options);
    const state = { action: 'CREATE', status: 'IN_PROGRESS', reason: '', tags: '', rollback: 0 } as const;
    await db
      .insertInto('stacks')
      .values({
        id,
        rootId: id,
        depth: 0,
        name,
        projectId,
        userId,
        userName,
        ...shown,
        ...state,
        createdAt: Date.now(),
      })
      .execute();
    await db
      .insertInto('roots')
      .values({ id, operation: 0, home: JSON.stringify(caller.home), protection: '{}', leaseExpiresAt: 0, fence: 0 })
      .execute();
  }

  private async request(
    caller: Caller,
    stackId: string,
    more?: Partial<OperationRequest>,
  ): Promise<Pick<NewOperation, 'userName' | 'request'>> {
    const request = { credential: await caller.credential(stackId), region: caller.region, ...more };
    return { userName: caller.userName, request: sealRequest(this.host.store, request) };
  }

  /** Starts an operation that keeps the stack's goal. `check` may refuse it. */
  private async start(
    caller: Caller,
    stack: StackSummary,
    action: string,
    options: StartOptions & Pick<OperationRequest, 'snapshotId'>,
    check: (now: StackSummary, root: RootRow, db: Database) => void | Promise<void>,
  ): Promise<void> {
    checkIsLiveRoot(stack);
    const asked = await this.request(caller, stack.id, { snapshotId: options.snapshotId });
    await this.host.submit(stack.id, async (db) => {
      const [now, root] = await current(db, stack.id, options);
      await check(now, root, db);
      const { goalId, description, parameters } = now;
      await startOperation(db, root, { action, goalId, description, parameters, ...asked });
    });
  }

  delete(caller: Caller, stack: StackSummary, options: StartOptions = {}): Promise<void> {
    return this.start(caller, stack, 'DELETE', options, (_now, root) => {
      const protection: Protection = JSON.parse(root.protection);
      if (protection.stack)
        throw new Refusal('protected', `The stack ${stack.name} is protected from deletion. Unprotect it first.`);
    });
  }

  act(
    caller: Caller,
    stack: StackSummary,
    action: Exclude<StackAction, 'SNAPSHOT'>,
    options: StartOptions = {},
  ): Promise<void> {
    return this.start(caller, stack, action, options, (now, root) => {
      // The same action, cut short, may be asked for again.
      if (now.action !== action || this.host.isAttended(root)) checkIsIdle(now);
      const isSuspended = now.action === 'SUSPEND' || (now.action === 'RESUME' && now.status !== 'COMPLETE');
      if (
        now.action === 'DELETE' ||
        (action === 'RESUME' ? !isSuspended && now.action !== 'RESUME' : action === 'CHECK' && isSuspended)
      ) {
        throw new Refusal(
          'not-supported',
          `A stack that is ${now.action}_${now.status} cannot be given the action ${action.toLowerCase()}.`,
        );
      }
    });
  }

  /** Gives the snapshot's id. */
  async snapshot(
    caller: Caller,
    stack: StackSummary,
    name: string | null,
    options: StartOptions = {},
  ): Promise<string> {
    const id = randomUUID();
    await this.start(caller, stack, 'SNAPSHOT', { ...options, snapshotId: id }, async (now, root, db) => {
      checkIsIdle(now);
      if (now.action === 'SUSPEND')
        throw new Refusal('not-supported', 'A suspended stack cannot be snapshotted. Resume it first.');
      const row = { id, rootId: stack.id, name, reason: '', operation: root.operation, createdAt: Date.now() };
      await db
        .insertInto('snapshots')
        .values({ ...row, status: 'IN_PROGRESS' })
        .execute();
    });
    return id;
  }

  /** Stops a create or update. With `rollback` the stack then returns to its last goal; without, it is left failed. */
  async cancel(caller: Caller, stack: StackSummary, { rollback }: { rollback: boolean }): Promise<void> {
    checkIsLiveRoot(stack);
    const { store } = this.host;
    const request = rollback ? { credential: await caller.credential(stack.id), region: caller.region } : undefined;
    await this.host.submit(stack.id, async (db) => {
      const [now, root] = await current(db, stack.id, {});
      if (now.status !== 'IN_PROGRESS' || (rollback && now.action !== 'UPDATE' && now.action !== 'CREATE')) {
        throw new Refusal('not-supported', `There is nothing to cancel: the stack is ${now.action}_${now.status}.`);
      }
      if (request) await startRollback(store, db, root, caller.userName, request);
      else await postMessage(store, db, stack.id, { kind: 'cancel', operation: root.operation });
    });
  }

  async protect(stack: StackSummary, change: (protection: Protection) => Protection): Promise<Protection> {
    checkIsLiveRoot(stack);
    return this.host.store.transaction(async (db) => {
      const [, root] = await current(db, stack.id, {});
      const protection = change(JSON.parse(root.protection));
      await db
        .updateTable('roots')
        .set({ protection: JSON.stringify(protection) })
        .where('id', '=', stack.id)
        .execute();
      return protection;
    }, stack.id);
  }
}
