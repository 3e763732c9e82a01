// A process's side of running stacks: it starts owners, wakes them and stops them.

import type { GuestSettings, Lease, Root, StackTransaction, Store } from '../../store/index.js';
import { isHeld } from '../../store/index.js';
import type { Clock } from '../model/clock.js';
import { SYSTEM_CLOCK } from '../model/clock.js';
import { ParsedGoals } from '../model/parsed-goals.js';
import type { Message } from '../model/request.js';
import { postMessage } from '../model/request.js';
import type { RetryPolicy } from '../run/retry.js';
import type { Catalog } from '../types/catalog.js';
import { SUSPECT_FAILURES } from './failures.js';
import { HandedFindings } from './findings.js';
import { newLeaseHolder } from './lease-holder.js';
import type { OwnerHooks, OwnerServices } from './owner.js';
import { Owner } from './owner.js';
import { SignalQueue } from './signal-queue.js';
import { Trees } from './trees.js';

const HOLDER_POLL_MS = 250;

export interface SupervisorOptions extends OwnerHooks {
  readonly store: Store;
  readonly catalog: Catalog;
  /** The store must have the same one. */
  readonly clock?: Clock;
  /** The most resources in a stack with its nested stacks. */
  readonly maxResources?: number;
  /** For one resource's properties or metadata, which are checked, encoded and written without a pause. */
  readonly maxResourceBytes?: number;
}

export class Supervisor implements OwnerServices {
  readonly store: Store;
  readonly catalog: Catalog;
  readonly clock: Clock;
  readonly parsedGoals: ParsedGoals;
  readonly trees: Trees;
  readonly maxResources: number | undefined;
  readonly maxResourceBytes: number | undefined;
  readonly findings = new HandedFindings(() => this.clock.now());
  readonly leaseHolder = newLeaseHolder();
  readonly signals = new SignalQueue((rootId, work) => this.submit(rootId, work, this.store.urgent));
  /** Set on joining a cluster, where any worker may own a stack and the job engine finds one. */
  isInCluster = false;
  /** Set by a service. Without it, the cloud's trouble ends an operation at once. */
  retryPolicy: RetryPolicy | undefined;
  /** Set by a door once it listens for guests. */
  guests: GuestSettings | undefined;
  private readonly owners = new Map<string, { owner: Owner; done: Promise<void> }>();
  /** The last stack whose holder was seen to renew its lease, so that one command does not wait for that twice. */
  private lastAlive: Root | undefined;
  isClosing = false;

  constructor(readonly hooks: SupervisorOptions) {
    ({ store: this.store, catalog: this.catalog, maxResources: this.maxResources } = hooks);
    this.maxResourceBytes = hooks.maxResourceBytes;
    this.clock = hooks.clock ?? SYSTEM_CLOCK;
    this.parsedGoals = new ParsedGoals(this.store);
    this.trees = new Trees(this.store);
  }

  get busyStacks(): number {
    return this.owners.size;
  }

  /** Whether a live process holds the stack's lease. */
  isHeld(root: Root): boolean {
    return isHeld(root, this.leaseHolder, this.clock.now());
  }

  /** Whether an unfinished operation of this stack goes on unasked. In a cluster, it may be waiting for a worker. */
  isAttended(root: Root): boolean {
    return this.isInCluster || this.isHeld(root);
  }

  /**
   * With shared state, the holder of a stack's lease may be a runner on another machine that has died. This waits until
   * the holder shows that it lives, by renewing the lease, or until the lease has run out.
   */
  async outwaitSilentHolder(rootId: string): Promise<void> {
    if (!this.store.isShared || this.owners.has(rootId)) return;
    if (this.lastAlive?.id === rootId && this.isHeld(this.lastAlive)) return;
    const records = this.store.tree(rootId);
    const first = await records.root();
    for (let root = first; root && this.isHeld(root); root = await records.root()) {
      if (root.leaseExpiresAt !== first?.leaseExpiresAt) {
        this.lastAlive = root;
        return;
      }
      await new Promise<void>((resolve) => this.clock.after(HOLDER_POLL_MS, resolve));
    }
  }

  /** Runs `submit` in a transaction, and then has an owner see to what it left: the one there is, or a new one. */
  async submit<T>(
    rootId: string,
    submit: (transaction: StackTransaction) => Promise<T>,
    store = this.store,
  ): Promise<T> {
    const [result, lease] = await store.withStack(rootId, async (transaction) => {
      const submitted = await submit(transaction);
      return [submitted, await this.findOwner(transaction)] as const;
    });
    if (lease) this.own(lease);
    // In a cluster the owner may be anywhere, so nobody can count on its having heard by now.
    else if (this.isInCluster) void this.tellOwner(rootId);
    else await this.tellOwner(rootId);
    return result;
  }

  /** Leaves a message for the stack's owner. */
  send(rootId: string, message: Message): Promise<void> {
    return this.submit(rootId, (transaction) => postMessage(transaction, message));
  }

  /** Gives the lease if this process is to be the owner. */
  private async findOwner(transaction: StackTransaction): Promise<Lease | undefined> {
    const lease = this.isClosing || this.isInCluster ? undefined : await transaction.takeLease(this.leaseHolder);
    if (lease) return lease;
    const root = await transaction.root();
    if (!root || !this.isHeld(root)) {
      if (this.isInCluster) await transaction.addJob();
    } else if (root.holder !== this.leaseHolder.id) await transaction.announce();
    return undefined;
  }

  /** By path, what the stack's resources are waiting for, if its owner is in this process. */
  waitsIn(rootId: string): Map<string, string> {
    return this.owners.get(rootId)?.owner.waits ?? new Map();
  }

  /** Has the stack's owner look for news, if it is in this process. */
  async tellOwner(rootId: string): Promise<void> {
    await this.owners.get(rootId)?.owner.look();
  }

  /** Becomes the stack's owner, unless it has one, or would be a second suspect in this process. */
  async takeOver(rootId: string): Promise<void> {
    if (this.isClosing) return;
    const lease = await this.store.withStack(rootId, async (transaction) => {
      const isTrying = [...this.owners.values()].some(({ owner }) => owner.hasSuspect);
      const root = isTrying ? await transaction.root() : undefined;
      // The death of the last holder, if there is one on record, has not been counted yet.
      if (root && root.failures + Number(root.holder !== null) >= SUSPECT_FAILURES) return undefined;
      return transaction.takeLease(this.leaseHolder);
    });
    if (lease) this.own(lease);
  }

  private own(lease: Lease): void {
    const { rootId } = lease;
    this.owners.get(rootId)?.owner.leave('Its lease ran out.');
    const owner = new Owner(this, lease);
    const done: Promise<void> = owner
      .work()
      .catch((error) => this.hooks.onError?.(error, rootId))
      .finally(() => {
        if (this.owners.get(rootId)?.done === done) this.owners.delete(rootId);
      });
    this.owners.set(rootId, { owner, done });
    if (this.isClosing) owner.leave('Shutting down.');
  }

  /** The stacks that have work and no live owner. */
  unattended(): Promise<string[]> {
    return this.store.unattendedRoots(this.leaseHolder);
  }

  async resumeUnattended(): Promise<void> {
    for (const rootId of await this.unattended()) await this.takeOver(rootId);
  }

  /** Resolves when this process no longer owns the stack. */
  async released(rootId: string): Promise<void> {
    for (let owning = this.owners.get(rootId); owning; owning = this.owners.get(rootId)) await owning.done;
  }

  /** Lets calls in flight finish, and leaves each operation resumable. */
  async close(): Promise<void> {
    this.isClosing = true;
    for (const { owner } of this.owners.values()) owner.leave('Shutting down.');
    await Promise.all([...this.owners.keys()].map((rootId) => this.released(rootId)));
  }
}
