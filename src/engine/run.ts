// One operation at work on a tree.
import { EventEmitter, setMaxListeners } from 'node:events';
import type { Cloud, SoftwareConfigs } from '../plugin/index.js';
import type { OperationRow, Status } from '../store/index.js';
import type { Json, Value } from '../template/index.js';
import { type StopKind, Stopped } from './errors.js';
import type { WalkControl } from './graph.js';
import { type Instance, pathOf } from './instance.js';
import type { Journal } from './journal.js';
import { Outgoing } from './outgoing.js';
import { Pacer } from './pacer.js';
import type { OperationRequest } from './request.js';
import { type Services, Session } from './session.js';
import type { Setbacks } from './setbacks.js';
import { configFromRow, configToRow } from './software-configs.js';
import { type Span, type WatchableCloud, watched } from './tracing.js';
import type { StackNode, Tree } from './tree.js';

/** After a failure, how long the resources that are still at work get to finish. */
const GRACE_MS = 30_000;

export interface RunOptions {
  readonly services: Services;
  readonly tree: Tree;
  readonly journal: Journal;
  readonly cloud: WatchableCloud | undefined;
  readonly span?: Span;
  /** Throws if another process may own the stack by now. */
  checkLease(): void;
  readonly setbacks: Setbacks;
  readonly deadline: number;
  readonly operation: OperationRow;
  readonly request: OperationRequest;
  readonly protectedPaths: readonly string[];
}

export class Run {
  readonly session: Session;
  readonly tree: Tree;
  readonly journal: Journal;
  readonly outgoing: Outgoing;
  readonly softwareConfigs: SoftwareConfigs;
  /** Emits an instance's id when a message has changed it. */
  readonly news = new EventEmitter().setMaxListeners(0);
  /** The composite resources that have not yet been marked as changing, by their nested stacks. */
  readonly dormant = new Map<StackNode, () => void>();
  /** By path: what is being saved in a snapshot, or restored from one. */
  snapshots: Record<string, Json> | undefined;
  readonly made = new WeakSet<Instance>();
  /** Those whose dependants' metadata is still to be refreshed. */
  readonly changed = new Set<Instance>();
  /** So that two groups take turns with one load balancer. */
  readonly feeding = new Map<Instance, Promise<void>>();
  /** Each is an instance's id and a hook. */
  readonly hooksReached = new Set<string>();
  resourceCount = 0;
  isClosed = false;
  /** It was stopped for the cloud's passing trouble, and this owner will start another. */
  isPutOff = false;
  /** The first failure of a resource. */
  failure: Error | undefined;
  private readonly spans = new Map<Instance, Span>();
  private background: Promise<void> = Promise.resolve();
  private readonly waits = new AbortController();
  private readonly approved: { destructive: Set<string>; deferred: Set<string> } | undefined;
  private halt: Stopped | undefined;
  private grace: NodeJS.Timeout | undefined;

  constructor(readonly options: RunOptions) {
    const { services, tree, journal, cloud, request } = options;
    const { projectId } = tree.root.row;
    const pacer = new Pacer(projectId, () => journal.keepUp());
    this.tree = tree;
    this.journal = journal;
    this.session = new Session({
      catalog: services.catalog,
      services,
      tree,
      cloud: cloud && watched(cloud, options.checkLease, options.span),
      projectId,
      region: request.region,
      pacer,
    });
    this.session.onAttributeFetched = (instance) => {
      if (instance.stack.named(instance.name).includes(instance)) journal.touch(instance);
    };
    this.outgoing = new Outgoing(this.session, tree);
    this.approved = request.approval && {
      destructive: new Set(request.approval.destructive),
      deferred: new Set(request.approval.deferred),
    };
    setMaxListeners(0, this.waits.signal);

    const stored = this.session.softwareConfigs;
    this.softwareConfigs = {
      async get(id) {
        if (!journal.softwareConfigs.has(id)) return stored.get(id);
        const row = journal.softwareConfigs.get(id);
        return row && configFromRow(services.store, row);
      },
      create(config) {
        const row = configToRow(services.store, projectId, config);
        journal.softwareConfigs.set(row.id, row);
        return row.id;
      },
      delete: (id) => void journal.softwareConfigs.set(id, undefined),
    };
    this.session.softwareConfigs = this.softwareConfigs;
  }

  get signal(): AbortSignal {
    return this.waits.signal;
  }

  /** Why the operation was stopped from outside, if it was. */
  get stopped(): Stopped | undefined {
    return this.halt?.kind === 'failure' ? undefined : this.halt;
  }

  /** Starts nothing more, and ends all waits. Calls in flight finish. */
  stop(kind: StopKind, message: string): void {
    if (this.stopped) return;
    this.halt = new Stopped(kind, message);
    this.waits.abort(this.halt);
  }

  /** Stops as for a shutdown, if the error is worth another attempt, and gives the pause before that. */
  putOff(path: string, error: unknown): number | undefined {
    if (this.failure || (this.halt && this.halt.kind !== 'shutdown')) return undefined;
    const pause = this.options.setbacks.add(path, error, this.options.deadline);
    if (pause === undefined) return undefined;
    this.isPutOff = true;
    this.stop('shutdown', 'Put off until the cloud is well.');
    return pause;
  }

  /** A resource has failed: nothing more starts anywhere in the tree. */
  windDown(failure: Error): void {
    this.failure ??= failure;
    if (this.halt) return;
    const halt = new Stopped('failure', 'Stopped because another resource failed.');
    this.halt = halt;
    this.grace = setTimeout(() => this.waits.abort(halt), GRACE_MS);
  }

  /** False while the owner only acts on signals. */
  get isOperation(): boolean {
    return this.options.operation.status === 'IN_PROGRESS';
  }

  /** A signal has changed what the instance's attributes give. */
  markChanged(instance: Instance): void {
    this.changed.add(instance);
    this.session.views.delete(instance);
    this.news.emit(instance.id);
  }

  /** One piece at a time. What fails here is put right by the next update. */
  inBackground(work: () => Promise<void>): void {
    this.background = this.background.then(work).catch(() => {});
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.grace);
    for (const span of this.spans.values()) span.end('Interrupted.');
    await this.background;
  }

  control<T>(givesWay?: (item: T) => boolean): WalkControl<T> {
    return { pacer: this.session.pacer, halted: () => this.halt, givesWay };
  }

  /** Throws unless the approved plan, if there is one, showed that this instance might go. */
  checkApproved(instance: Instance, verb: 'replace' | 'delete'): void {
    // What this operation made itself, such as a rolling update's spare members, is its own to remove.
    if (!this.approved || instance.progress.phase !== 'live' || this.made.has(instance)) return;
    const { destructive, deferred } = this.approved;
    const path = pathOf(instance);
    if (destructive.has(path.join('/')) || path.some((_, i) => deferred.has(path.slice(0, i + 1).join('/')))) return;
    throw new Error(`This would ${verb} ${path.join('/')}, which the approved plan did not show. Plan again.`);
  }

  /** Marks the stacks and resources that hold this stack as changing, the outermost first. */
  wake(stack: StackNode): void {
    const begin = this.dormant.get(stack);
    this.dormant.delete(stack);
    begin?.();
  }

  setState(instance: Instance, action: string, status: Status, reason = 'state changed'): void {
    this.wake(instance.stack);
    Object.assign(instance, { action, status, reason });
    this.session.views.delete(instance);
    this.session.siblings.note(instance);
    this.journal.note(instance);
    if (this.options.span) this.trace(instance);
  }

  /** A resource's span lasts while it is in progress, and lies in that of the resource whose nested stack holds it. */
  private trace(instance: Instance): void {
    const { action, status, reason, type, stack } = instance;
    this.spans.get(instance)?.end(status === 'FAILED' ? reason : undefined);
    this.spans.delete(instance);
    if (status !== 'IN_PROGRESS') return;
    const parent = (stack.holder && this.spans.get(stack.holder)) ?? this.options.span;
    const about = { 'convect.resource.path': pathOf(instance).join('/'), 'convect.resource.type': type };
    if (parent) this.spans.set(instance, parent.child(`${type} ${action}`, about));
  }

  /** The cloud, with its calls traced as this instance's. */
  cloudOf(instance: Instance): Cloud {
    const { cloud, checkLease } = this.options;
    const span = this.spans.get(instance);
    return span && cloud ? watched(cloud, checkLease, span) : this.session.cloud;
  }

  setStackState(stack: StackNode, action: string, status: Status, reason?: string): void {
    const usual = `Stack ${action} ${status === 'COMPLETE' ? 'completed successfully' : 'started'}`;
    Object.assign(stack.row, { action, status, reason: reason ?? usual });
    if (action === 'UPDATE') stack.row.updatedAt = Date.now();
    this.journal.noteStack(stack);
  }

  /** The values whose secrets must not show in what is said about this instance. */
  secretsAround(instance: Instance, ...more: Value[]): Value {
    const parameters = this.session.layouts.get(instance.stack)?.parameters.values() ?? [];
    return [instance.values, ...parameters, ...more];
  }
}
