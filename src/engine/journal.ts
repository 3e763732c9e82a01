// Groups an owner's writes: all that has changed by the end of a turn of the event loop shares one transaction.
import { setImmediate as nextTurn } from 'node:timers/promises';
import {
  type Batch,
  type Database,
  type EventRow,
  type Lease,
  type NoticeRow,
  type RootRow,
  renewLease,
  type SoftwareConfigRow,
  type Store,
  stackEvent,
  writeBatch,
} from '../store/index.js';
import { type EventSink, mask, stringifyJson, type ValueMap } from '../template/index.js';
import { type Instance, instanceToRow } from './instance.js';
import { eventNotices } from './notices.js';
import type { StackNode } from './tree.js';

/** How long a change that nobody waits for may stay unwritten. */
const LINGER_MS = 100;
/** Unwritten rows at which work pauses, so that no transaction holds the database for long. */
const BACKLOG_ROWS = 4000;

export type EventListener = (event: EventRow, path: readonly string[]) => void;

export class Journal {
  private stacks = new Set<StackNode>();
  private instances = new Set<Instance>();
  private readonly unhurried = new Set<Instance>();
  private removed = new Map<string, string[]>();
  private events: EventRow[] = [];
  private handled: number[] = [];
  private readonly notices: NoticeRow[] = [];
  /** Those of the goal that is being worked on. */
  sinks: readonly EventSink[] = [];
  /** Those not written yet, by id; `undefined` deletes one. */
  readonly softwareConfigs = new Map<string, SoftwareConfigRow | undefined>();
  private readonly shown = new WeakMap<ValueMap, string>();
  private upcoming: Promise<void> | undefined;
  private last: Promise<unknown> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  /** Each write renews the lease. */
  renewedAt: number;

  constructor(
    private readonly store: Store,
    private readonly lease: Lease,
    /** After a failed write, memory is ahead of the store and the owner must stop. */
    private readonly onFailure: (error: unknown) => void,
    private readonly listeners: { onEvent?: EventListener; onNotice?(): void } = {},
  ) {
    this.renewedAt = lease.takenAt;
  }

  private linger(): void {
    this.timer ??= setTimeout(() => this.commit().catch(() => {}), LINGER_MS);
  }

  touch(instance: Instance): void {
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
  note(instance: Instance, instead?: Partial<Pick<EventRow, 'action' | 'status' | 'reason'>>): void {
    const { stack, values } = instance;
    if (!this.shown.has(values)) this.shown.set(values, stringifyJson(mask(values)));
    const event = {
      rootId: stack.row.rootId,
      stackId: stack.row.id,
      resourceName: instance.name,
      resourceType: instance.type,
      physicalId: instance.physicalId ?? null,
      action: instead?.action ?? instance.action,
      status: instead?.status ?? instance.status,
      reason: instead?.reason ?? instance.reason,
      properties: this.shown.get(values) ?? null,
      time: Date.now(),
    };
    this.events.push(event);
    this.touch(instance);
    this.tellSinks(event, stack);
    this.listeners.onEvent?.(event, [...stack.path, instance.name]);
  }

  noteStack(stack: StackNode): void {
    const event = stackEvent(stack.row);
    this.events.push(event);
    this.tellSinks(event, stack);
    this.touchStack(stack);
  }

  tellSinks(event: EventRow, stack: StackNode): void {
    if (this.sinks.length > 0)
      for (const row of eventNotices(this.store, this.sinks, event, stack.row.name)) this.send(row);
  }

  send(notice: NoticeRow): void {
    this.notices.push(notice);
    this.linger();
  }

  /** Resolves once all that has changed so far is durable. */
  commit(): Promise<void> {
    this.upcoming ??= nextTurn().then(() => {
      this.upcoming = undefined;
      return this.write();
    });
    return this.upcoming;
  }

  async keepUp(): Promise<void> {
    if (this.instances.size + this.events.length > BACKLOG_ROWS) await this.commit().catch(() => {});
  }

  /** Writes all that has changed, and does `more` in the same transaction. Once one write fails, all later ones do. */
  write<T = void>(more?: (db: Database, root: RootRow) => Promise<T>): Promise<T> {
    const written = this.last.then(async () => {
      const batch = this.takeBatch(more !== undefined);
      const startedAt = Date.now();
      const result = await this.store.transaction(async (db) => {
        const root = await renewLease(db, this.lease);
        await writeBatch(db, batch);
        return more?.(db, root) as Promise<T>;
      }, this.lease.rootId);
      this.renewedAt = startedAt;
      for (const [id, row] of batch.softwareConfigs)
        if (this.softwareConfigs.get(id) === row) this.softwareConfigs.delete(id);
      if (batch.notices.length > 0) this.listeners.onNotice?.();
      return result;
    });
    this.last = written;
    written.catch(this.onFailure);
    return written;
  }

  private takeBatch(isLast: boolean): Batch {
    const { removed, events, handled } = this;
    for (const instance of this.unhurried) {
      if (!isLast && this.instances.size + events.length >= BACKLOG_ROWS / 2) break;
      this.instances.add(instance);
      this.unhurried.delete(instance);
    }
    const stacks = Array.from(this.stacks, ({ row }) => ({ ...row }));
    const resources = Array.from(this.instances, (instance) => instanceToRow(this.store, instance));
    [this.stacks, this.instances, this.removed, this.events, this.handled] = [new Set(), new Set(), new Map(), [], []];
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.unhurried.size > 0) this.linger();
    return {
      rootId: this.lease.rootId,
      stacks,
      resources,
      removed,
      events,
      handled,
      notices: this.notices.splice(0),
      softwareConfigs: new Map(this.softwareConfigs),
    };
  }
}
