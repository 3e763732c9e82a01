// From a stored credential, or a user's choice, to a session on a cloud.
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { type Caller, Refusal } from '../engine/index.js';
import {
  type CloudConfig,
  connect,
  findCloudConfig,
  hasCloudEntry,
  type MayReach,
  type Session,
} from '../openstack/index.js';
import type { SandboxCloud, SandboxOptions } from '../sandbox/index.js';
import type { Json } from '../template/index.js';

export const SANDBOX = 'sandbox';

/** `named` holds no secret: it is looked up again in clouds.yaml or OS_* by the process that uses it. */
export type Credential = (
  | { readonly kind: 'sandbox' }
  | { readonly kind: 'named'; readonly name: string }
  | { readonly kind: 'config'; readonly config: CloudConfig }
  | { readonly kind: 'trust'; readonly trustee: Credential; readonly trustId: string }
) & {
  /** The stack's region. It wins over the settings of whichever process carries the operation on. */
  readonly region?: string;
};

/** The cloud, project and region that a stack belongs to. */
export interface Home {
  readonly cloud: string;
  readonly isSandbox: boolean;
  readonly projectId: string;
  /** Absent if the catalog has no regions, or if release 0.1 made the stack with none configured. */
  readonly region?: string;
  /** No setting named the region, so templates are not told of it: `AWS::Region` keeps Heat's value. */
  readonly isRegionImplied?: boolean;
  /** The settings that send single services to other regions, such as `dns_region_name`. Release 0.1 recorded none. */
  readonly serviceRegions?: Readonly<Record<string, unknown>>;
}

/** A stack that exists. */
export interface Resident {
  readonly name: string;
  readonly home: Home;
}

export interface Placement {
  /** The region in which to work. */
  readonly region: string | undefined;
  /** The region as templates see it. */
  readonly shownRegion: string | undefined;
  readonly home: Pick<Home, 'region' | 'isRegionImplied' | 'serviceRegions'>;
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
    // A clouds.yaml may have its own entry called "sandbox": that of a sandbox which another process serves.
    if (name === SANDBOX && !this.isDefined(name)) return { kind: 'sandbox' };
    const config = findCloudConfig({ name, env: this.env });
    return config && { kind: 'named', name: config.name };
  }

  /** The sandbox works even where clouds.yaml is broken. */
  private isDefined(name: string): boolean {
    try {
      return hasCloudEntry(name, this.env);
    } catch {
      return false;
    }
  }

  async session(credential: Credential): Promise<Session> {
    const key = JSON.stringify(credential);
    const opened = this.sessions.get(key) ?? (await this.open(credential));
    // Another call may have opened one meanwhile.
    const session = this.sessions.get(key) ?? opened;
    this.sessions.set(key, session);
    return session;
  }

  /** For a stored credential. Those of release 0.1 may name no region, and then none is guessed. */
  async forOperation(credential: Credential): Promise<Session> {
    return (await this.session(credential)).inOnlyRegion();
  }

  private async open(credential: Credential): Promise<Session> {
    const config = await this.configOf(credential);
    const { region, ...anywhere } = credential;
    if (region === undefined) return connect(config, this.mayReach);
    // Regions share one login, unless the entry has other settings for each.
    const usual = await this.session(anywhere);
    const settingsOf = ({ region_name: _, isRegionDefault: __, ...settings }: CloudConfig): object => settings;
    return isDeepStrictEqual(settingsOf(config), settingsOf(usual.config))
      ? usual.forRegion(region)
      : connect(config, this.mayReach);
  }

  async configOf(credential: Credential): Promise<CloudConfig> {
    const { region } = credential;
    if (credential.kind === 'named')
      return findCloudConfig({ name: credential.name, env: this.env, region }) as CloudConfig;
    const inRegion = region === undefined ? {} : { region_name: region };
    if (credential.kind === 'config') return { ...credential.config, ...inRegion };
    if (credential.kind === 'sandbox')
      return { name: SANDBOX, ...(await this.sandbox()).cloudConfig(), keep_token: false, ...inRegion };
    const trustee = await this.configOf({ ...credential.trustee, region });
    return { ...trustee, auth: { ...trustee.auth, trust_id: credential.trustId }, advice: DEAD_GRANT };
  }

  /** Logs in, and gives who that makes the caller: on this stack, or on a new one. */
  async caller(given: Credential, stack?: Resident): Promise<Caller> {
    const { region, shownRegion, home: place } = await placementOf(await this.session(given), stack);
    const credential = { ...given, ...(region !== undefined && { region }) };
    const cloud = await this.session(credential);
    const { projectId, userId, userName } = await cloud.identity();
    const home: Home = { cloud: cloud.name, isSandbox: credential.kind === 'sandbox', projectId, ...place };
    if (stack) checkHome(stack.name, stack.home, home);
    return {
      projectId,
      userId,
      userName,
      region: shownRegion,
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

/** Where a login works: in the region that its settings name, else in the stack's, else in the catalog's first. */
export async function placementOf(session: Session, stack?: Resident): Promise<Placement> {
  const { region_name: configured, isRegionDefault, ...settings } = session.config;
  const serviceRegions = Object.fromEntries(Object.entries(settings).filter(([name]) => name.endsWith('_region_name')));
  const placed = (region: string | undefined, isRegionImplied: boolean | undefined): Placement => ({
    region,
    shownRegion: isRegionImplied ? undefined : region,
    home: { ...(region !== undefined && { region }), ...(isRegionImplied && { isRegionImplied }), serviceRegions },
  });
  const named = isRegionDefault ? undefined : configured;
  if (!stack) return placed(configured ?? (await session.regions())[0], configured === undefined);
  if (stack.home.region !== undefined) return placed(named ?? stack.home.region, stack.home.isRegionImplied);
  const regions = named === undefined ? await session.regions() : [];
  if (regions.length < 2) return placed(configured, false);
  throw new Refusal(
    'wrong-cloud',
    `The state does not say which region the stack ${stack.name} is in, and the cloud "${session.name}" has several: ${regions.join(', ')}. Name the one that holds its resources in OS_REGION_NAME or region_name.`,
  );
}

export function checkHome(name: string, own: Home, asked: Home): void {
  const isOtherRegion = own.region !== undefined && asked.region !== undefined && own.region !== asked.region;
  const isOtherService =
    own.serviceRegions && asked.serviceRegions && !isDeepStrictEqual(own.serviceRegions, asked.serviceRegions);
  if (own.projectId === asked.projectId && !isOtherRegion && !isOtherService) return;
  const describe = ({ cloud, projectId, region, serviceRegions = {} }: Home): string => {
    const exceptions = Object.entries(serviceRegions).map(([setting, value]) => `${setting} ${value}`);
    return `the cloud "${cloud}" (${[`project ${projectId}`, ...(region ? [region] : []), ...exceptions].join(', ')})`;
  };
  const advice =
    own.projectId === asked.projectId && isOtherRegion ? ` Set OS_REGION_NAME or region_name to ${own.region}.` : '';
  throw new Refusal(
    'wrong-cloud',
    `The stack ${name} belongs to ${describe(own)}, not to ${describe(asked)}.${advice}`,
  );
}
