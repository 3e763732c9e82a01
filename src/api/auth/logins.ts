// Callers' logins to the service's Keystone.
import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import {
  type CloudConfig,
  CloudConfigError,
  CloudUnavailable,
  connect,
  type Login,
  type Session,
} from '../../openstack/index.js';
import { forbidden } from '../fault.js';
import { invalidToken } from './principal.js';

const MAX_CACHED_TOKENS = 2000;

export interface Verified {
  readonly session: Session;
  readonly login: Login;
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
  private readonly cache = new LRUCache<string, Promise<Verified>>({ max: MAX_CACHED_TOKENS });

  constructor(
    { auth: { auth_url }, auth_type: _, ...settings }: CloudConfig,
    private readonly cacheSeconds: number,
  ) {
    this.cloud = { identity_endpoint_override: auth_url, ...settings, auth: { auth_url } };
    this.connections = connect(this.cloud);
  }

  configOf(auth: CloudConfig['auth'], advice?: string): CloudConfig {
    return { ...this.cloud, auth: { ...this.cloud.auth, ...auth }, advice };
  }

  async logIn(auth: CloudConfig['auth']): Promise<Verified> {
    const session = this.connections.forLogin(this.configOf(auth));
    return { session, login: await session.login() };
  }

  /** A token is checked with itself, so that the service needs no role in Keystone. */
  async verify(token: string): Promise<Verified> {
    if (!/^[!-~]+$/.test(token)) throw invalidToken();
    const key = hash('sha256', token);
    const known = this.cache.get(key);
    if (known) return known;

    const checking = this.logIn({ token }).catch((error) => {
      if (error instanceof CloudConfigError) throw forbidden('The token must be scoped to a project.');
      throw isRefusedLogin(error) ? invalidToken() : error;
    });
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
