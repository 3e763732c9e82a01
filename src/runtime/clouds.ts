// From a stored credential, or a user's choice, to a session on a cloud.
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { type Caller, Refusal } from '../engine/index.js';
import { type CloudConfig, connect, findCloudConfig, type MayReach, type Session } from '../openstack/index.js';
import type { SandboxCloud, SandboxOptions } from '../sandbox/index.js';
import type { Json } from '../template/index.js';

export const SANDBOX = 'sandbox';

/** `named` holds no secret: it is looked up again in clouds.yaml or OS_* by the process that uses it. */
export type Credential =
  | { readonly kind: 'sandbox' }
  | { readonly kind: 'named'; readonly name: string }
  | { readonly kind: 'config'; readonly config: CloudConfig }
  | { readonly kind: 'trust'; readonly trustee: Credential; readonly trustId: string };

/** The cloud and project that a stack belongs to. */
export interface Home {
  readonly cloud: string;
  readonly isSandbox: boolean;
  readonly projectId: string;
  readonly region?: string;
}

export type Variables = Readonly<Record<string, string | undefined>>;

export const DEAD_GRANT =
  'The credential that the stack holds no longer works. Repeat the request as a user with a role in its project.';

const MAX_SESSIONS = 1000;

export class Clouds {
  private readonly sessions = new LRUCache<string, Session>({ max: MAX_SESSIONS });
  private startedSandbox: Promise<SandboxCloud> | undefined;

  constructor(
    private readonly stateFolder: string,
    private readonly env: Variables,
    private readonly mayReach?: MayReach,
  ) {}

  /** The state folder's sandbox, served by this process from when it is first needed. */
  sandbox(options: Omit<SandboxOptions, 'file'> = {}): Promise<SandboxCloud> {
    this.startedSandbox ??= import('../sandbox/index.js').then(({ startSandboxCloud }) =>
      startSandboxCloud({ ...options, file: join(this.stateFolder, 'sandbox.db') }),
    );
    return this.startedSandbox;
  }

  /** The cloud that is named, or that OS_CLOUD or OS_* configure, if any. */
  configured(name = this.env.OS_CLOUD || undefined): Credential | undefined {
    if (name === SANDBOX && !this.isDefined(name)) return { kind: 'sandbox' };
    const config = findCloudConfig({ name, env: this.env });
    return config && { kind: 'named', name: config.name };
  }

  /** A clouds.yaml may have its own entry called "sandbox": that of a sandbox which another process serves. */
  private isDefined(name: string): boolean {
    try {
      return findCloudConfig({ name, env: this.env }) !== undefined;
    } catch {
      return false;
    }
  }

  async session(credential: Credential): Promise<Session> {
    const key = JSON.stringify(credential);
    const config = this.sessions.has(key) ? undefined : await this.configOf(credential);
    const session = this.sessions.get(key) ?? connect(config as CloudConfig, this.mayReach);
    this.sessions.set(key, session);
    return session;
  }

  async configOf(credential: Credential): Promise<CloudConfig> {
    if (credential.kind === 'trust') {
      const trustee = await this.configOf(credential.trustee);
      return { ...trustee, auth: { ...trustee.auth, trust_id: credential.trustId }, advice: DEAD_GRANT };
    }
    if (credential.kind === 'config') return credential.config;
    if (credential.kind === 'sandbox') return { name: SANDBOX, ...(await this.sandbox()).cloudConfig() };
    return findCloudConfig({ name: credential.name, env: this.env }) as CloudConfig;
  }

  /** Logs in, and gives who that makes the caller. */
  async caller(credential: Credential): Promise<Caller> {
    const cloud = await this.session(credential);
    const { projectId, userId, userName, region } = await cloud.identity();
    const home: Home = { cloud: cloud.name, isSandbox: credential.kind === 'sandbox', projectId, region };
    return {
      projectId,
      userId,
      userName,
      region,
      cloud,
      home: home as unknown as Json,
      credential: async () => credential as Json,
    };
  }

  async close(): Promise<void> {
    await Promise.all([...this.sessions.values()].map((session) => session.close()));
    await (await this.startedSandbox?.catch(() => undefined))?.close();
  }
}

export function checkHome(name: string, own: Home, asked: Home): void {
  const isOtherRegion = own.region !== undefined && asked.region !== undefined && own.region !== asked.region;
  if (own.projectId === asked.projectId && !isOtherRegion) return;
  const describe = ({ cloud, projectId, region }: Home): string =>
    `the cloud "${cloud}" (project ${projectId}${region ? `, ${region}` : ''})`;
  throw new Refusal('wrong-cloud', `The stack ${name} belongs to ${describe(own)}, not to ${describe(asked)}.`);
}
