// Callers' logins to the service's Keystone.
import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { type CloudConfig, CloudUnavailable, connect, type Login, type Session } from '../openstack/index.js';

const MAX_CACHED_TOKENS = 2000;

export interface Verified {
  readonly session: Session;
  readonly login: Login;
  /** For a token that only the service could check. */
  readonly tokenDocument?: object;
}

/** Keystone answered, and will not have this login. */
export const isRefusedLogin = (error: unknown): boolean =>
  error instanceof CloudUnavailable && [400, 401, 403, 404].includes(error.status ?? 0);

export async function unlessRefused<T>(attempt: Promise<T>): Promise<T | undefined> {
  try {
    return await attempt;
  } catch (error) {
    if (isRefusedLogin(error)) return undefined;
    throw error;
  }
}

export class Logins {
  /** The cloud's settings, without the service's own login. */
  readonly cloud: CloudConfig;
  private readonly connections: Session;
  private ownSession: Session | undefined;
  private readonly cache = new LRUCache<string, Promise<Verified>>({ max: MAX_CACHED_TOKENS });
  private readonly issued = new LRUCache<string, object>({ max: MAX_CACHED_TOKENS });

  constructor(
    private readonly own: CloudConfig,
    private readonly cacheSeconds: number,
  ) {
    const {
      auth: { auth_url },
      auth_type: _,
      ...settings
    } = own;
    this.cloud = { identity_endpoint_override: auth_url, ...settings, auth: { auth_url } };
    this.connections = connect(this.cloud);
  }

  configOf(auth: CloudConfig['auth'], advice?: string): CloudConfig {
    return { ...this.cloud, auth: { ...this.cloud.auth, ...auth }, advice, issued: this.issued.get(auth.token ?? '') };
  }

  /** For a token that the service has just had from Keystone, and has shown to nobody. */
  remember(token: string, body: object): void {
    this.issued.set(token, body);
  }

  async logIn(auth: CloudConfig['auth'], tokenDocument?: object): Promise<Verified> {
    const session = this.connections.forLogin({ ...this.configOf(auth), tokenDocument });
    return { session, login: await session.login(), tokenDocument };
  }

  /** Keystone does not let a trust's token ask about itself. The service's own user asks, if it may. */
  private async logInWith(token: string): Promise<Verified> {
    try {
      return await this.logIn({ token });
    } catch (error) {
      if (!(error instanceof CloudUnavailable) || error.status !== 403) throw error;
      this.ownSession ??= this.connections.forLogin(this.own);
      const reply = await this.ownSession
        .service('identity')
        .get<{ token: object }>('/auth/tokens', { headers: { 'x-subject-token': token } })
        .catch(() => Promise.reject(error));
      return this.logIn({ token }, reply.token);
    }
  }

  /** A token is checked with itself, so that the service needs no role in Keystone. */
  async verify(token: string): Promise<Verified> {
    const key = hash('sha256', token);
    const known = this.cache.get(key);
    if (known) return known;

    const checking = this.logInWith(token);
    this.cache.set(key, checking);
    try {
      const { login } = await checking;
      const ttl = Math.min(this.cacheSeconds * 1000, Date.parse(login.expires_at ?? '') - Date.now());
      if (ttl > 0) this.cache.set(key, checking, { ttl });
      else this.cache.delete(key);
    } catch {
      this.cache.delete(key);
    }
    return checking;
  }

  close(): Promise<void> {
    return this.connections.close();
  }
}
