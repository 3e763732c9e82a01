// What an operation needs besides its goal. It is stored sealed, so that any process can carry the operation on.
import type { OperationRow, Store } from '../store/index.js';
import type { Json } from '../template/index.js';

/** What a plan showed as certain or possible, by path. */
export interface Approval {
  readonly destructive: readonly string[];
  /** Anything at or under these may be replaced or deleted. */
  readonly deferred: readonly string[];
}

export interface OperationRequest {
  /** Names a way to log in. Only the runtime knows what is in it. */
  readonly credential: Json;
  readonly region?: string;
  readonly approval?: Approval;
  /** Repair what was changed in the cloud by hand. */
  readonly refresh?: boolean;
  /** The snapshot to take, or to restore from. */
  readonly snapshotId?: string;
}

export interface Protection {
  readonly stack?: boolean;
  /** Paths of resources that an update may neither replace nor remove. */
  readonly resources?: readonly string[];
}

export const sealRequest = (store: Store, request: OperationRequest): string =>
  store.cipher.seal(JSON.stringify(request));

export const requestOf = (store: Store, operation: OperationRow): OperationRequest =>
  JSON.parse(store.cipher.open(operation.request));
