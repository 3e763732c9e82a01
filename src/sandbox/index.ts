// The built-in cloud: OpenStack's HTTP APIs on one port, over one SQLite file.

import { type Delays, systemContext } from './core/context.js';
import { Dispatcher } from './core/dispatcher.js';
import { orderFailure } from './core/failures.js';
import { type Call, HttpFront, type Interceptor } from './core/http.js';
import { type Doc, Store } from './core/store.js';
import { REGION } from './keystone/catalog.js';
import { PASSWORD, USERS } from './keystone/index.js';
import { authenticate, expireTokens } from './keystone/tokens.js';
import { applySeed, type SandboxSeed, seedIdentity, seedServices } from './seed.js';
import { services } from './services.js';

export type { Delays, Reply } from './core/context.js';
export type { Call, InterceptedRequest, Interceptor, Outcome } from './core/http.js';
export { type SandboxSeed, SeedError } from './seed.js';

export type SandboxUser = keyof typeof USERS;

export interface SandboxOptions {
  /** A SQLite file, or `:memory:`. */
  readonly file: string;
  readonly host?: string;
  /** By default, any free one. */
  readonly port?: number;
  readonly seed?: SandboxSeed;
  readonly delays?: Delays;
  /** The most items in one page of a list. */
  readonly pageSize?: number;
  readonly tokenSeconds?: number;
}

/** An entry of clouds.yaml. */
export type SandboxCloudConfig = {
  auth: Record<
    'auth_url' | 'username' | 'password' | 'project_name' | 'user_domain_name' | 'project_domain_name',
    string
  >;
  region_name: string;
  identity_api_version: string;
};

export interface SandboxCloud extends AsyncDisposable {
  readonly url: string;
  readonly authUrl: string;
  /** The latest calls, oldest first. */
  readonly calls: readonly Call[];
  cloudConfig(user?: SandboxUser): SandboxCloudConfig;
  /** The stored documents of every project, such as `networks` or `servers`. */
  list(collection: string): Doc[];
  seed(seed: SandboxSeed): void;
  /** Sees each request before the cloud does. The result removes it. */
  intercept(handler: Interceptor): () => void;
  /** The next thing of this kind, such as `server` or `volume`, to be made ends in error, for this reason. */
  failNext(kind: string, message: string): void;
  expireTokens(): void;
  close(): Promise<void>;
}

const LOGIN_PATH = '/identity/v3/auth/tokens';

function cloudConfig(authUrl: string, user: SandboxUser): SandboxCloudConfig {
  if (!Object.hasOwn(USERS, user))
    throw new Error(`The sandbox has no user ${user}. It has ${Object.keys(USERS).join(', ')}.`);
  return {
    auth: {
      auth_url: authUrl,
      username: user,
      password: PASSWORD,
      project_name: USERS[user],
      user_domain_name: 'Default',
      project_domain_name: 'Default',
    },
    region_name: REGION,
    identity_api_version: '3',
  };
}

export async function startSandboxCloud(options: SandboxOptions): Promise<SandboxCloud> {
  const { file, host = '127.0.0.1', port = 0, delays = {}, pageSize, tokenSeconds = 3600 } = options;
  const store = await Store.open(file);
  const cloud = new Dispatcher(systemContext(store, { delays, pageSize, tokenSeconds }), services, authenticate);
  let isSeeded = false;
  /** A stack that needs no cloud only logs in, and seeding the other services would be much of its command's time. */
  function seeded(): Dispatcher {
    if (!isSeeded) cloud.transaction(seedServices);
    isSeeded = true;
    return cloud;
  }
  const front = new HttpFront(
    (request) => (request.url.pathname === LOGIN_PATH ? cloud : seeded()).handle(request),
    () => delays.request ?? 0,
  );
  const seed = (given: SandboxSeed): void => seeded().transaction((context) => applySeed(context, given));
  let url: string;
  try {
    cloud.transaction(seedIdentity);
    if (options.seed) seed(options.seed);
    url = await front.listen(host, port);
  } catch (error) {
    store.close();
    throw error;
  }

  const authUrl = `${url}/identity/v3`;
  let closing: Promise<void> | undefined;
  function close(): Promise<void> {
    closing ??= front.close().then(() => store.close());
    return closing;
  }
  return {
    url,
    authUrl,
    calls: front.calls,
    cloudConfig: (user = 'demo') => cloudConfig(authUrl, user),
    list(kind) {
      const collection = cloud.collections.get(kind);
      if (!collection)
        throw new Error(`The sandbox has no collection ${kind}. It has ${[...cloud.collections.keys()].join(', ')}.`);
      return seeded().transaction((context) => collection.find(context));
    },
    seed,
    intercept: (handler) => front.intercept(handler),
    failNext: (kind, message) => seeded().transaction((context) => orderFailure(context, kind, message)),
    expireTokens: () => cloud.transaction(expireTokens),
    close,
    [Symbol.asyncDispose]: close,
  };
}
