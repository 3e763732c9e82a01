import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { Clouds, type Credential, type Variables } from '../clouds/clouds.js';
import { type Catalog, Supervisor, type SupervisorOptions } from '../engine/index.js';
import type { MayReach } from '../openstack/index.js';
import type { Plugin } from '../plugin/index.js';
import { catalogWith } from '../registry/catalog.js';
import { Registry } from '../registry/registry.js';
import { type GuestSettings, Store } from '../store/index.js';
import { type MayNotify, WebhookSender } from '../webhooks/sender.js';

export interface RuntimeOptions
  extends Pick<SupervisorOptions, 'onEvent' | 'onFinished' | 'onError' | 'maxResources' | 'tracer' | 'clock'> {
  /** By default CONVECT_STATE, or else the XDG state folder. */
  readonly state?: string;
  /** A `postgres://` URL or an SQLite file. By default CONVECT_DB, or else the state folder's file. */
  readonly db?: string;
  readonly keyFile?: string;
  readonly plugins?: readonly Plugin[];
  readonly env?: Variables;
  /** By default a template may name any address. */
  readonly mayReach?: MayReach;
  /** By default a webhook may be at any address. */
  readonly mayNotify?: MayNotify;
}

export function stateFolder(given: string | undefined, env: Variables = process.env): string {
  return resolve(
    given || env.CONVECT_STATE || join(env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'convect'),
  );
}

export const databaseOf = (given: string | undefined, env: Variables = process.env): string | undefined =>
  given || env.CONVECT_DB || undefined;

export type { GuestSettings };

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
    const { env = process.env, onEvent, onFinished, onError, maxResources, tracer, clock } = options;
    const folder = stateFolder(options.state, env);
    const store = await Store.open(folder, {
      keyFile: options.keyFile,
      db: databaseOf(options.db, env),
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
