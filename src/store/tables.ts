// The rows. Times are milliseconds since the epoch. "Sealed" text is encrypted; see cipher.ts.
import type { Generated, Kysely } from 'kysely';

export type Status = 'IN_PROGRESS' | 'COMPLETE' | 'FAILED';

export interface StackRow {
  id: string;
  rootId: string;
  parentId: string | null;
  parentResource: string | null;
  depth: number;
  name: string;
  projectId: string;
  userId: string;
  userName: string;
  action: string;
  status: Status;
  reason: string;
  description: string;
  /** JSON: the parameters as they are shown, with secrets masked. */
  parameters: string;
  /** The blob of the root goal that this stack was last asked to match. */
  goalId: string;
  /** Sealed. For a nested stack: its own part of that goal. */
  nestedGoal: string | null;
  /** Between commas, with one at each end. */
  tags: string;
  timeoutMinutes: number | null;
  rollback: number;
  createdAt: number;
  updatedAt: number | null;
  deletedAt: number | null;
}

/** What only a root stack has. */
export interface RootRow {
  id: string;
  /** The number of the newest operation. An owner that runs an older one has been superseded. */
  operation: number;
  /** Rises with each change that makes a plan stale: a new operation, protection, a health mark or a move. */
  revision: number;
  /** The newest operation whose goal was reached: where a rollback returns to. */
  settled: number | null;
  /** JSON: the cloud and project that the stack belongs to. */
  home: string;
  /** JSON: what may not be deleted or replaced. */
  protection: string;
  /** JSON: how guests reach Convect. */
  guests: string | null;
  holder: string | null;
  leaseExpiresAt: number;
  fence: number;
  /** How many owners in a row have died or failed on it, with no progress in between. */
  failures: number;
  /** If its owner dies or fails, no service takes it again unasked before this. */
  retakeAt: number;
  /** When a service is to take up what the last owner had to put off. */
  dueAt: number | null;
  /** The number of the scaling operation in progress. A newer operation may be waiting for it. */
  scaling: number | null;
}

export interface OperationRow {
  rootId: string;
  number: number;
  action: string;
  status: Status;
  reason: string;
  goalId: string;
  description: string;
  parameters: string;
  userName: string;
  /** Sealed: the credential and the operation's options. */
  request: string;
  requestedAt: number;
  finishedAt: number | null;
}

export interface ResourceRow {
  id: string;
  rootId: string;
  stackId: string;
  name: string;
  type: string;
  resolvedType: string;
  action: string;
  status: Status;
  reason: string;
  /** Sealed if a secret went into it, as is an event's. */
  physicalId: string | null;
  /** 0 once it is replaced or removed, and only waits to be deleted. */
  current: number;
  /** The ids of the instances that it required, between spaces. */
  requires: string;
  /** Properties, data and progress. Sealed if any of it is secret. */
  state: string;
  createdAt: number;
  updatedAt: number | null;
}

/** `routine`: the reason adds nothing to the status. `stand-in`: the sandbox answered for a guest. */
export type EventKind = 'routine' | 'stand-in';

export interface EventRow {
  kind: EventKind | null;
  rootId: string;
  stackId: string;
  /** Null for an event of the stack itself. */
  resourceName: string | null;
  resourceType: string;
  physicalId: string | null;
  action: string;
  status: Status;
  reason: string;
  /** JSON, with secrets masked. */
  properties: string | null;
  time: number;
}

export interface MessageRow {
  rootId: string;
  /** Sealed. */
  body: string;
}

export interface NoticeRow {
  id: string;
  rootId: string;
  /** Stands for the stack and the URL. */
  lane: string;
  /** Sealed. */
  content: string;
  attempts: number;
  createdAt: number;
  dueAt: number;
}

export interface SnapshotRow {
  id: string;
  rootId: string;
  name: string | null;
  status: Status;
  reason: string;
  /** The operation whose goal it holds. */
  operation: number;
  /** Sealed. */
  data: string | null;
  createdAt: number;
}

export interface SoftwareConfigRow {
  id: string;
  projectId: string;
  name: string | null;
  group: string;
  /** Sealed. */
  body: string;
  createdAt: number;
}

export interface DeploymentRow {
  id: string;
  projectId: string;
  serverId: string;
  configId: string;
  /** Sealed: its state, inputs and outputs. */
  body: string;
  createdAt: number;
  updatedAt: number | null;
}

/** A trust or an application credential that the service made for a stack, and must delete in the end. */
export interface GrantRow {
  /** Keystone's id for it. */
  id: string;
  rootId: string;
  userId: string;
  /** The ids of the roles that it lends. */
  roles: string;
  /** Sealed. */
  credential: string;
  /** Until then, a request may be about to start an operation with it. */
  heldUntil: number;
}

export interface PublishedRow {
  scope: string;
  owner: string;
  name: string;
  type: string;
  isDefault: number;
  publisher: string;
  /** Sealed: the template and its files. */
  content: string;
  publishedAt: number;
}

/** The ids, between spaces, of the blobs that hold the row's long texts. See records/long-texts.ts. */
export interface WithTexts {
  texts: string | null;
}

export interface Tables {
  published: PublishedRow;
  settings: { name: string; value: string };
  stacks: StackRow & WithTexts;
  roots: RootRow;
  operations: OperationRow;
  /** Sealed content by its keyed hash: goals, their files, and long texts. */
  blobs: { rootId: string; id: string; content: string };
  resources: ResourceRow & WithTexts;
  /** Sealed: a create that the cloud never clearly answered. */
  doubts: { rootId: string; id: string; body: string };
  /** The fingerprints of the idempotency keys of recent signals. */
  signalKeys: { rootId: string; id: string; time: number };
  events: EventRow & WithTexts & { sequence: Generated<number> };
  inbox: MessageRow & { sequence: Generated<number> };
  outbox: NoticeRow & { sequence: Generated<number> };
  snapshots: SnapshotRow;
  grants: GrantRow;
  /** `rootId` is the stack that made it, and has its long texts. */
  softwareConfigs: SoftwareConfigRow & WithTexts & { rootId: string | null };
  deployments: DeploymentRow;
  /** Sealed: how to reach a server that does not poll Convect. */
  mailboxes: { projectId: string; serverId: string; body: string };
}

export type Database = Kysely<Tables>;
