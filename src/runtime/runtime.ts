import { Clouds, type Credential, type Variables } from '../clouds/clouds.js';
import { type Catalog, Supervisor, type SupervisorOptions } from '../engine/index.js';
import type { MayReach } from '../openstack/index.js';
import type { Plugin } from '../plugin/index.js';
import { catalogWith } from '../registry/catalog.js';
import { Registry } from '../registry/registry.js';
import { type GuestSettings, isPostgresUrl, locateState, Store } from '../store/index.js';
import { type MayNotify, WebhookSender } from '../webhooks/sender.js';

export interface RuntimeOptions
  extends Pick<
    SupervisorOptions,
    'onEvent' | 'onFinished' | 'onError' | 'maxResources' | 'maxResourceBytes' | 'tracer' | 'clock'
  > {
  /** A folder, or a `swift://` or `s3://` URL. By default CONVECT_STATE, or else the XDG state folder. */
  readonly state?: string;
  /** A `postgres://` URL or an SQLite file. By default CONVECT_DB, or else the state folder's file. */
  readonly db?: string;
  readonly keyFile?: string;
  /** For state in Swift: the entry of clouds.yaml with which to reach it. By default, OS_CLOUD or OS_*. */
  readonly cloud?: string;
  readonly plugins?: readonly Plugin[];
  readonly env?: Variables;
  /** By default a template may name any address. */
  readonly mayReach?: MayReach;
  /** By default a webhook may be at any address. */
  readonly mayNotify?: MayNotify;
}

const KEEP_DELETED_MS = 30 * 86_400_000;

export type { GuestSettings };
export { locateState };

/** The store, the engine and the clouds, put together. */
export class Runtime implements AsyncDisposable {
  private constructor(
    readonly folder: string,
    readonly store: Store,
    readonly supervisor: Supervisor,
    readonly clouds: Clouds,
    readonly webhookSender: WebhookSender,
    readonly registry = new Registry(store),
  ) {}

  static async open(options: RuntimeOptions = {}): Promise<Runtime> {
    const { env = process.env, onEvent, onFinished, onError, maxResources, maxResourceBytes, tracer, clock } = options;
    const { folder, db } = locateState(options, env);
    const store = await Store.open(folder, {
      db,
      env,
      cloud: options.cloud,
      keyFile: options.keyFile,
      now: clock?.now,
    });
    const clouds = new Clouds(folder, env, options.mayReach);
    const cloudFor: SupervisorOptions['cloudFor'] = (credential) => clouds.forOperation(credential as Credential);
    const webhookSender = new WebhookSender(store, options.mayNotify, onError);
    const supervisor = new Supervisor({
      clock,
      store,
      catalog: catalogWith(options.plugins, options.mayNotify),
      onNotice: () => void webhookSender.wake(),
      cloudFor,
      onEvent,
      onFinished,
      onError,
      maxResources,
      maxResourceBytes,
      tracer,
    });
    return new Runtime(folder, store, supervisor, clouds, webhookSender);
  }

  get catalog(): Catalog {
    return this.supervisor.catalog;
  }

  /** Where guests reach this process. Whoever listens for them sets it. */
  get guests(): GuestSettings | undefined {
    return this.supervisor.guests;
  }

  set guests(settings: GuestSettings) {
    this.supervisor.guests = settings;
  }

  /** Resolves once this process is no longer working on the stack. */
  async idle(stackId: string): Promise<void> {
    await this.supervisor.released(stackId);
  }

  /** By path, what the stack's resources are waiting for, if this process is working on it. */
  waitsIn(stackId: string): ReadonlyMap<string, string> {
    return this.supervisor.waitsIn(stackId);
  }

  /** Forgets the stacks that were deleted or abandoned long ago, unless a service has its own rule for this state. */
  async purgeOldStacks(): Promise<void> {
    const { store, supervisor } = this;
    if (!store.isShared && !isPostgresUrl(store.name) && !(await store.isServed()))
      await store.purgeDeletedStacks(supervisor.clock.now() - KEEP_DELETED_MS);
  }

  /** Lets calls in flight finish and starts no more, but keeps the state open for reading. */
  stopWork(): Promise<void> {
    return this.supervisor.close();
  }

  /** Lets calls in flight finish. Operations that are cut short stay resumable. */
  async close(): Promise<void> {
    await this.supervisor.close();
    await this.webhookSender.close();
    await this.clouds.close();
    await this.store.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
