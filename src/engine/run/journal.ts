// Groups an owner's writes: all that has changed by the end of a turn of the event loop shares one transaction.

import { setImmediate as nextTurn } from 'node:timers/promises';
import type { SoftwareConfig } from '../../plugin/index.js';
import type { Batch, EventRow, FencedTransaction, Lease, Notice, Store } from '../../store/index.js';
import { stackEvent } from '../../store/index.js';
import type { EventSink, ValueMap } from '../../template/index.js';
import { footprint, hasSecret, mask, stringifyJson } from '../../template/index.js';
import type { Clock } from '../model/clock.js';
import type { Instance, Recorder, StackNode } from '../model/instance.js';
import { pathOf } from '../model/instance.js';
import { type Doubt, doubtOf, instanceEvent, instanceToRecord } from '../model/instance-record.js';
import { eventNotices } from './notices.js';

/** How long a change that nobody waits for may stay unwritten. */
const LINGER_MS = 100;
/** Unwritten rows at which work pauses, so that no transaction holds the database for long. */
const BACKLOG_ROWS = 1500;
const BACKLOG_BYTES = 2_000_000;

const CHANGES = ['CREATE', 'UPDATE', 'DELETE'];

export type EventListener = (event: EventRow, path: readonly string[]) => void;

export interface JournalOptions {
  readonly store: Store;
  readonly clock: Clock;
  readonly onEvent?: EventListener;
  /** The outbox has more in it. */
  onNotice?(): void;
}

export class Journal implements Recorder {
  private stacks = new Set<StackNode>();
  private instances = new Set<Instance>();
  private readonly unhurried = new Set<Instance>();
  private removed = new Map<string, string[]>();
  private events: EventRow[] = [];
  /** The size of the properties of the instances that `events` are about. */
  private notedBytes = 0;
  private readonly riders: ((transaction: FencedTransaction) => Promise<void>)[] = [];
  private handled: number[] = [];
  /** By instance. `undefined` deletes one. */
  private readonly doubts = new Map<string, Instance | undefined>();
  /** Whether a resource has been made, changed or deleted under this owner. */
  hasProgressed = false;
  private isCleared = false;
  private readonly notices: Notice[] = [];
  /** The event sinks of the goal that is being worked on. The owner sets them before each run. */
  sinks: readonly EventSink[] = [];
  /** The software configs that are not written yet, by id. `undefined` deletes one. */
  readonly softwareConfigs = new Map<string, SoftwareConfig | undefined>();
  private readonly shown = new Map<ValueMap, string>();
  private upcoming: Promise<void> | undefined;
  private last: Promise<unknown> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  /** When the last write began. Each write renews the lease. */
  renewedAt: number;

  constructor(
    private readonly options: JournalOptions,
    private readonly lease: Lease,
    /** After a failed write, memory is ahead of the store and the owner must stop. */
    private readonly onFailure: (error: unknown) => void,
  ) {
    this.renewedAt = lease.takenAt;
  }

  private linger(): void {
    this.timer ??= setTimeout(() => this.commit().catch(() => {}), LINGER_MS);
  }

  get hasUnwrittenDoubts(): boolean {
    return this.doubts.size > 0;
  }

  /** No twin of this instance is to be looked for any more. */
  endDoubt(id: string): void {
    this.doubts.set(id, undefined);
    this.linger();
  }

  touch(instance: Instance): void {
    // The doubt must always know the instance's own object, which may be retained, from a twin.
    if (instance.features.doubtedAt !== undefined) this.doubts.set(instance.id, instance);
    this.instances.add(instance);
    this.unhurried.delete(instance);
    this.linger();
  }

  /** For a row that nothing relies on, and that is likely to change again soon: it fills batches that have room. */
  touchWhenIdle(instance: Instance): void {
    this.unhurried.add(instance);
    this.linger();
  }

  touchStack(stack: StackNode): void {
    this.stacks.add(stack);
    this.linger();
  }

  forget(instance: Instance): void {
    const stackId = instance.stack.row.id;
    const ids = this.removed.get(stackId) ?? [];
    this.removed.set(stackId, ids);
    ids.push(instance.id);
    this.instances.delete(instance);
    this.unhurried.delete(instance);
    this.linger();
  }

  markHandled(message: number): void {
    this.handled.push(message);
    this.linger();
  }

  /** Saves the instance, and adds an event with its state or with `instead`. */
  note(instance: Instance, instead?: Partial<Pick<EventRow, 'kind' | 'action' | 'status' | 'reason'>>): void {
    const { stack, values } = instance;
    if (!this.shown.has(values)) this.shown.set(values, stringifyJson(hasSecret(values) ? mask(values) : values));
    const event = Object.assign(instanceEvent(instance, this.options.clock.now(), this.shown.get(values)), instead);
    this.events.push(event);
    this.notedBytes += footprint(values);
    this.hasProgressed ||= !instead?.reason && event.status === 'COMPLETE' && CHANGES.includes(event.action);
    this.touch(instance);
    this.tellSinks(event, stack);
    this.options.onEvent?.(event, pathOf(instance));
  }

  /** Adds an event about an instance that is not to be saved. */
  noteAbout(instance: Instance, what: Pick<EventRow, 'physicalId' | 'action' | 'status' | 'reason'>): void {
    this.events.push(Object.assign(instanceEvent(instance, this.options.clock.now()), what));
    this.linger();
  }

  noteStack(stack: StackNode): void {
    const event = stackEvent(stack.row, this.options.clock.now());
    this.events.push(event);
    this.tellSinks(event, stack);
    this.touchStack(stack);
  }

  tellSinks(event: EventRow, stack: StackNode): void {
    for (const notice of eventNotices(this.sinks, event, stack.row.name)) this.send(notice);
  }

  send(notice: Notice): void {
    this.notices.push(notice);
    this.linger();
  }

  /** Resolves once all that has changed so far is durable. */
  commit(): Promise<void> {
    // All who ask during a slow write share the next one.
    this.upcoming ??= this.last
      .then(() => nextTurn())
      .then(() => {
        this.upcoming = undefined;
        return this.write();
      });
    return this.upcoming;
  }

  /** As `commit`, with `work` in the same transaction. */
  commitWith(work: (transaction: FencedTransaction) => Promise<void>): Promise<void> {
    this.riders.push(work);
    return this.commit();
  }

  /** Commits if much is unwritten. */
  async keepUp(): Promise<void> {
    if (this.instances.size + this.events.length > BACKLOG_ROWS || this.notedBytes > BACKLOG_BYTES)
      await this.commit().catch(() => {});
  }

  /** Writes all that has changed, and does `more` in the same transaction. Once one write fails, all later ones do. */
  write<T = void>(more?: (transaction: FencedTransaction) => Promise<T>): Promise<T> {
    const { store, clock, onNotice } = this.options;
    const written = this.last.then(async () => {
      const batch = this.takeBatch(more !== undefined);
      const riders = this.riders.splice(0);
      const startedAt = clock.now();
      const isFirstProgress = this.hasProgressed && !this.isCleared && this.lease.failures > 0;
      this.isCleared ||= isFirstProgress;
      const result = await store.withLease(this.lease, async (transaction) => {
        await transaction.write(batch);
        for (const work of riders) await work(transaction);
        // The next owner must see that this one got somewhere, even if this one dies right afterwards.
        if (isFirstProgress) await transaction.clearFailures();
        return more?.(transaction) as Promise<T>;
      });
      this.renewedAt = startedAt;
      for (const [id, config] of batch.softwareConfigs)
        if (this.softwareConfigs.get(id) === config) this.softwareConfigs.delete(id);
      if (batch.notices.length > 0) onNotice?.();
      return result;
    });
    this.last = written;
    written.catch(this.onFailure);
    return written;
  }

  private takeBatch(isLast: boolean): Required<Batch> {
    const { removed, events, handled } = this;
    for (const instance of this.unhurried) {
      if (!isLast && this.instances.size + events.length >= BACKLOG_ROWS / 2) break;
      this.instances.add(instance);
      this.unhurried.delete(instance);
    }
    const stacks = Array.from(this.stacks, ({ row }) => ({ ...row }));
    const resources = Array.from(this.instances, instanceToRecord);
    [this.stacks, this.instances, this.removed, this.events, this.handled] = [new Set(), new Set(), new Map(), [], []];
    this.notedBytes = 0;
    this.shown.clear();
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.unhurried.size > 0) this.linger();
    const softwareConfigs = new Map(this.softwareConfigs);
    const doubts = new Map<string, Doubt | undefined>();
    for (const [id, instance] of this.doubts) doubts.set(id, instance && doubtOf(instance));
    this.doubts.clear();
    return { stacks, resources, doubts, removed, events, handled, notices: this.notices.splice(0), softwareConfigs };
  }
}
