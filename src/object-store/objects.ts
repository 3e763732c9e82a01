// What shared state needs of Swift or S3.
import type { Environment } from '../openstack/config.js';

/** The objects under one prefix. Names are relative to it. A call that gets no verdict throws `CloudUnavailable`. */
export interface ObjectStore {
  /** The newest version, or `undefined` if the store says that there is none. */
  get(name: string): Promise<Buffer | undefined>;
  /**
   * Writes unless the object exists. This is not atomic: of two calls that overlap, both may give true. A call that was
   * sent twice may give false although it wrote.
   */
  create(name: string, body: Buffer): Promise<boolean>;
  put(name: string, body: Buffer): Promise<void>;
  delete(name: string): Promise<void>;
  /** The first names, in order, that start with `start`. A listing may lag behind writes and deletes. */
  list(start: string, limit: number): Promise<string[]>;
  /** Call it before the first write to a place that has never been used. */
  prepare(): Promise<void>;
  close(): Promise<void>;
}

export interface Place {
  /** A container or a bucket. */
  readonly container: string;
  /** Empty, or with a slash at its end. */
  readonly prefix: string;
}

export interface ObjectStoreAccess {
  readonly env: Environment;
  /** For Swift: the entry of clouds.yaml that a command names. */
  readonly cloud?: string;
}

/** The address or the credentials of an object store are wrong or missing. */
export class ObjectStoreConfigError extends Error {}

/** Short, so that a call which hangs is sent again while a stack's lease still lasts. It bounds silence, not transfers. */
export const TIMEOUT_SECONDS = 10;

export const pathOf = ({ container, prefix }: Place, name: string): string =>
  `/${[container, ...`${prefix}${name}`.split('/')].join('/')}`;
