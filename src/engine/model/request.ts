// What an operation needs besides its goal. It is stored, so that any process can carry the operation on.

import type { Operation, TreeRecords } from '../../store/index.js';
import type { Json } from '../../template/index.js';

/** A resource that a plan found changed in the cloud. */
export interface Repair {
  readonly path: string;
  readonly properties: readonly string[];
  readonly isGone: boolean;
}

/** What a plan showed, as certain or possible. An apply that holds one does no more than that. */
export interface Approval {
  /** The stack and its revision when the plan was made. */
  readonly base: string;
  /** The fingerprint of the goal that was planned. */
  readonly goal: string;
  /** The paths of the resources that may be replaced, deleted or let go. */
  readonly destructive: readonly string[];
  /** The paths of the resources whose change may lose data. */
  readonly dataLoss: readonly string[];
  /** The physical ids of other objects that may be destroyed along with those. */
  readonly cascades: readonly string[];
  /** What these paths hold was not known, so anything at or under them may be replaced or deleted. */
  readonly deferred: readonly string[];
  readonly repairs: readonly Repair[];
  /** Names the saved plan that this came from, so that the same file can resume its operation. */
  readonly savedPlan?: string;
}

export interface OperationRequest {
  /** Names a way to log in. Only the runtime knows what is in it. */
  readonly credential: Json;
  readonly region?: string;
  /** Absent where the request is its own consent, as on Heat's routes. */
  readonly approval?: Approval;
  /** Repair what was changed in the cloud by hand. */
  readonly refresh?: boolean;
  /** Repair only at or under these paths. */
  readonly only?: readonly string[];
  /** The ids of the instances to replace, whatever their properties. */
  readonly replace?: readonly string[];
  /** The snapshot to take, or to restore from. */
  readonly snapshotId?: string;
  /** For a rollback that follows a failure or a cancel: the number of the operation that it undoes. */
  readonly undoes?: number;
  /** For any rollback: instances that were made after the operation with this number lose to earlier ones. */
  readonly returnsTo?: number;
}

export const requestOf = ({ request }: Operation): OperationRequest => request as OperationRequest;

/** One operation of one stack. Whoever starts an operation gets this, and waits for that operation alone. */
export interface OperationHandle {
  readonly stackId: string;
  readonly operation: number;
}

interface Addressed {
  readonly stackId: string;
  readonly resource: string;
}

export type HookAnswer = {
  readonly kind: 'clear-hook';
  readonly hook: string;
  readonly ticket?: string;
  readonly abort?: boolean;
} & Addressed;

/** What reaches a stack's owner through the inbox, from any process. */
export type Message =
  | { readonly kind: 'wake' }
  | { readonly kind: 'cancel'; readonly operation: number }
  | HookAnswer
  | ({
      readonly kind: 'signal';
      readonly instanceId: string;
      readonly payload: Json;
      readonly time: number;
    } & Addressed);

export const postMessage = (records: TreeRecords, message: Message): Promise<void> => records.inbox.post(message);
