import type { Cloud } from '../openstack/cloud.js';

/** Amounts by quota, such as `{ cores: 2, 'memory (MB)': 4096 }`. */
export type Usage = Readonly<Record<string, number>>;

/** A service's quotas for the caller's project. */
export interface Quotas {
  readonly service: string;
  /** The names that `read` may give. It is called if a plan needs more of one, or adds a type of `service` that has a `usage`. */
  readonly names: readonly string[];
  /** Those without a limit are left out. */
  read(cloud: Cloud): Promise<Readonly<Record<string, { readonly limit: number; readonly used: number }>>>;
}
