// The process's side of running stacks: it starts owners, wakes them and stops them.
import {
  type Database,
  getRoot,
  isHeld,
  type Lease,
  type OperationRow,
  type RootRow,
  type Store,
  takeLease,
  unattendedRoots,
} from '../store/index.js';
import type { Json } from '../template/index.js';
import type { Catalog } from './catalog.js';
import type { GuestSettings } from './guest-access.js';
import { isDead, newHolder } from './holder.js';
import type { EventListener } from './journal.js';
import { Owner } from './owner.js';
import { Programs } from './program.js';
import type { OperationRequest } from './request.js';
import type { Services } from './session.js';
import type { Patience } from './setbacks.js';
import type { Tracer, WatchableCloud } from './tracing.js';
import { Trees } from './trees.js';

export interface HostOptions {
  readonly store: Store;
  readonly catalog: Catalog;
  /** The most resources in a stack with its nested stacks. */
  readonly maxResources?: number;
  /** The cloud that a stored credential leads to. It must not log in until it is used. */
  cloudFor(credential: Json): Promise<WatchableCloud>;
  readonly tracer?: Tracer;
  /** Hears of each resource event as it happens. */
  readonly onEvent?: EventListener;
  /** The outbox may have more in it. */
  onNotice?(): void;
  onFinished?(operation: OperationRow, request: OperationRequest): void;
  /** An owner stopped because the store failed it. Its stack stays resumable. */
  onError?(error: unknown, rootId: string): void;
}

export class Host implements Services {
  readonly store: Store;
  readonly catalog: Catalog;
  readonly programs: Programs;
  readonly trees: Trees;
  readonly maxResources: number | undefined;
  readonly cloudFor: HostOptions['cloudFor'];
  readonly onEvent: HostOptions['onEvent'];
  readonly onNotice: HostOptions['onNotice'];
  readonly onFinished: HostOptions['onFinished'];
  readonly tracer: Tracer | undefined;
  /** Set in a cluster, where any worker may own a stack. It is called in the transaction that leaves the work. */
  wakeWorker: ((db: Database, rootId: string) => Promise<void>) | undefined;
  /** Set by a service. Without it, the cloud's trouble ends an operation at once. */
  patience: Patience | undefined;
  /** Set by a front door once it listens. */
  guests: GuestSettings | undefined;
  private readonly holder = newHolder();
  private readonly owners = new Map<string, { owner: Owner; done: Promise<void> }>();
  private isClosing = false;

  constructor(private readonly options: HostOptions) {
    ({
      store: this.store,
      catalog: this.catalog,
      maxResources: this.maxResources,
      cloudFor: this.cloudFor,
      onEvent: this.onEvent,
      onNotice: this.onNotice,
      onFinished: this.onFinished,
      tracer: this.tracer,
    } = options);
    this.programs = new Programs(this.store);
    this.trees = new Trees(this.store);
  }

  get busyStacks(): number {
    return this.owners.size;
  }

  /** Whether an unfinished operation of this stack goes on unasked. In a cluster, it may be waiting for a worker. */
  isAttended(root: RootRow): boolean {
    return this.wakeWorker !== undefined || isHeld(root, isDead);
  }

  takeLease(db: Database, rootId: string): Promise<Lease | undefined> {
    return takeLease(db, rootId, this.holder, isDead);
  }

  /** Runs `submit` in a transaction, and then has an owner see to what it left: the one there is, or a new one. */
  async submit<T>(rootId: string, submit: (db: Database) => Promise<T>): Promise<T> {
    const [result, lease] = await this.store.transaction(async (db) => {
      const submitted = await submit(db);
      return [submitted, await this.findOwner(db, rootId)] as const;
    }, rootId);
    if (lease) this.own(lease);
    else await this.tellOwner(rootId);
    return result;
  }

  /** Gives the lease if this process is to be the owner. */
  private async findOwner(db: Database, rootId: string): Promise<Lease | undefined> {
    const lease = this.isClosing || this.wakeWorker ? undefined : await this.takeLease(db, rootId);
    if (lease) return lease;
    const root = await getRoot(db, rootId);
    if (root && isHeld(root, isDead)) await this.store.backend.announce(db, rootId);
    else await this.wakeWorker?.(db, rootId);
    return undefined;
  }

  /** Has the stack's owner look for news, if it is in this process. */
  async tellOwner(rootId: string): Promise<void> {
    await this.owners.get(rootId)?.owner.look();
  }

  /** Becomes the stack's owner, unless it has one. */
  async takeOver(rootId: string): Promise<void> {
    if (this.isClosing) return;
    const lease = await this.store.transaction((db) => this.takeLease(db, rootId), rootId);
    if (lease) this.own(lease);
  }

  private own(lease: Lease): void {
    const { rootId } = lease;
    this.owners.get(rootId)?.owner.leave('Its lease ran out.');
    const owner = new Owner(this, lease);
    const done: Promise<void> = owner
      .work()
      .catch((error) => this.options.onError?.(error, rootId))
      .finally(() => {
        if (this.owners.get(rootId)?.done === done) this.owners.delete(rootId);
      });
    this.owners.set(rootId, { owner, done });
    if (this.isClosing) owner.leave('Shutting down.');
  }

  /** The stacks that have work and no live owner. */
  unattended(): Promise<string[]> {
    return unattendedRoots(this.store.db, isDead);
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
