// A run is one owner's attempt at one operation. Between operations, a run only acts on signals.

import { EventEmitter } from 'node:events';
import type { Cloud, Deployments, SoftwareConfigs } from '../../plugin/index.js';
import { type OperationSummary, SCALE, type Status } from '../../store/index.js';
import type { Value } from '../../template/index.js';
import type { Services } from '../evaluate/evaluator.js';
import { Evaluator } from '../evaluate/evaluator.js';
import { holdingsOf } from '../evaluate/holdings.js';
import type { PlannedIds } from '../evaluate/names.js';
import { indexReference } from '../evaluate/resource-state.js';
import type { Answers } from '../model/answers.js';
import type { Clock } from '../model/clock.js';
import type { WalkControl } from '../model/graph.js';
import type { Instance, StackNode } from '../model/instance.js';
import type { OperationRequest } from '../model/request.js';
import { TimeSlicer } from '../model/time-slicer.js';
import type { Span, WatchableCloud } from '../model/tracing.js';
import { watched } from '../model/tracing.js';
import type { Tree } from '../model/tree.js';
import { Gate } from '../plan/gate.js';
import type { UpToDate } from '../plan/up-to-date.js';
import type { RunOutcome } from './halt.js';
import { Halt } from './halt.js';
import type { Journal } from './journal.js';
import { Outgoing } from './outgoing.js';
import { Waits } from './polling.js';
import { fencedDeployments, journalledConfigs } from './project-records.js';
import type { RetryState } from './retry.js';
import { ResourceSpans } from './spans.js';

export interface RunOptions {
  readonly services: Services;
  readonly tree: Tree;
  readonly journal: Journal;
  readonly cloud: WatchableCloud | undefined;
  readonly span?: Span;
  /** Throws if another process may own the stack by now. */
  checkLease(): void;
  /** For the log: work that no operation waits for has failed. */
  onError(error: unknown): void;
  readonly retries: RetryState;
  readonly deadline: number;
  readonly operation: OperationSummary;
  readonly request: OperationRequest;
  readonly protectedPaths: readonly string[];
  readonly plannedIds?: PlannedIds;
  readonly answers: Answers;
  readonly upToDate?: UpToDate;
}

/** Gives a feature its own state for each run. What a crash must not lose goes in an instance's `features` instead. */
export function perRun<T>(create: (run: Run) => T): (run: Run) => T {
  const states = new WeakMap<Run, T>();
  return (run) => {
    if (!states.has(run)) states.set(run, create(run));
    return states.get(run) as T;
  };
}

export class Run {
  readonly evaluator: Evaluator;
  readonly tree: Tree;
  readonly journal: Journal;
  readonly halt: Halt;
  readonly gate: Gate;
  readonly outgoing: Outgoing;
  readonly softwareConfigs: SoftwareConfigs;
  readonly deployments: Deployments;
  /** Emits an instance's id when a message has changed it. */
  readonly news = new EventEmitter().setMaxListeners(0);
  readonly waits = new Waits<Instance>(() => this.clock.now());
  /** By nested stack: what marks it and its resource as changing, until something inside does change. */
  private readonly dormant = new Map<StackNode, () => void>();
  private readonly spans: ResourceSpans | undefined;
  private background: Promise<void> = Promise.resolve();
  private isOver = false;

  constructor(readonly options: RunOptions) {
    const { services, tree, journal, span, operation, request, protectedPaths } = options;
    const { projectId } = tree.root.row;
    this.tree = tree;
    this.journal = journal;
    this.halt = new Halt(services.clock);
    this.spans = span && new ResourceSpans(span);
    this.evaluator = new Evaluator({
      catalog: services.catalog,
      services,
      tree,
      cloud: this.cloudUnder(span),
      projectId,
      region: request.region,
      slicer: new TimeSlicer(projectId, () => journal.keepUp()),
      plannedIds: options.plannedIds,
    });
    this.evaluator.onAttributeFetched = (instance) => {
      if (instance.stack.named(instance.name).includes(instance)) journal.touch(instance);
    };
    this.softwareConfigs = journalledConfigs(journal, this.evaluator.project);
    this.evaluator.softwareConfigs = this.softwareConfigs;
    this.deployments = fencedDeployments(journal, this.evaluator.project);
    this.outgoing = new Outgoing(tree);
    holdingsOf(this.evaluator);
    const own = this.isOperation ? { running: operation.number, undone: request.undoes } : {};
    this.gate = new Gate(this.evaluator, { protectedPaths, approval: request.approval, ...own });
  }

  get clock(): Clock {
    return this.options.services.clock;
  }

  /** False while the owner only acts on signals. */
  get isOperation(): boolean {
    return this.options.operation.status === 'IN_PROGRESS';
  }

  get isScaling(): boolean {
    return this.isOperation && this.options.operation.action === SCALE;
  }

  get isClosed(): boolean {
    return this.isOver;
  }

  /** Stops the run so that another can follow, if the error is worth that. Gives the pause before that run. */
  scheduleRetry(path: string, error: unknown): number | undefined {
    const { halt, options } = this;
    if (halt.failure || (halt.reason && !halt.willResume)) return undefined;
    const pause = options.retries.add(path, error, options.deadline);
    if (pause !== undefined) halt.stop('retry', 'Put off until the cloud is well.');
    return pause;
  }

  /** Runs one piece of work at a time. */
  inBackground(work: () => Promise<void>): void {
    this.background = this.background.then(work).catch(this.options.onError);
  }

  /** Call it once the run's work has returned, with what that threw. */
  async close(error: unknown): Promise<RunOutcome> {
    this.isOver = true;
    this.spans?.close();
    await this.background;
    return this.halt.end(error);
  }

  control<T>(givesWay?: (item: T) => boolean): WalkControl<T> {
    return { slicer: this.evaluator.slicer, halted: () => this.halt.reason, givesWay };
  }

  /** An update always descends into a nested stack, but `onChange` runs only once something inside it changes. */
  watch(stack: StackNode, onChange: () => void): void {
    this.dormant.set(stack, onChange);
  }

  isUntouched(stack: StackNode): boolean {
    return this.dormant.has(stack);
  }

  /** Ends `watch`, and says whether the stack has stayed untouched. */
  unwatch(stack: StackNode): boolean {
    return this.dormant.delete(stack);
  }

  /** Marks the stacks and resources that hold this stack as changing, the outermost first. */
  wake(stack: StackNode): void {
    const onChange = this.dormant.get(stack);
    this.dormant.delete(stack);
    onChange?.();
  }

  /** Gives the instance a status, and its stack an event. */
  setStatus(instance: Instance, action: string, status: Status, reason?: string): void {
    this.wake(instance.stack);
    Object.assign(instance, { action, status, reason: reason ?? 'state changed' });
    this.evaluator.views.delete(instance);
    indexReference(this.evaluator, instance);
    holdingsOf(this.evaluator).note(instance);
    this.journal.note(instance, reason === undefined ? ROUTINE : undefined);
    this.spans?.follow(instance);
  }

  setStackStatus(stack: StackNode, action: string, status: Status, reason?: string): void {
    const usual = `Stack ${action} ${status === 'COMPLETE' ? 'completed successfully' : 'started'}`;
    Object.assign(stack.row, { action, status, reason: reason ?? usual });
    if (action === 'UPDATE') stack.row.updatedAt = this.clock.now();
    this.journal.noteStack(stack);
  }

  /** The cloud, with its calls traced as this instance's. */
  cloudOf(instance: Instance): Cloud {
    const span = this.spans?.of(instance);
    return (span && this.cloudUnder(span)) ?? this.evaluator.cloud;
  }

  private cloudUnder(span: Span | undefined): Cloud | undefined {
    const { cloud, checkLease, answers } = this.options;
    return cloud && watched(cloud, { beforeChange: checkLease, once: answers.once }, span);
  }

  /** The values whose secrets must not show in what is said about this instance. */
  secretsAround(instance: Instance, ...more: Value[]): Value {
    const parameters = this.evaluator.layouts.get(instance.stack)?.parameters.values() ?? [];
    return [instance.values, ...parameters, ...more];
  }
}

const ROUTINE = { kind: 'routine' } as const;
