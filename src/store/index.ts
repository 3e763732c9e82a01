export { ForeignId, StoreUnavailable, UnstorableValue, UnusableStore } from './errors.js';
export { FORMAT } from './format.js';
export { gathered } from './gathered.js';
export { JOB_TASK } from './jobs.js';
export { locateState } from './location.js';
export { IN_MEMORY, isPostgresUrl, isSharedUrl } from './open.js';
export type { Batch } from './records/batch.js';
export type { DeploymentRecords, StoredDeployment } from './records/deployments.js';
export { type EventFilter, type NewEvent, STACK_TYPE, type StoredEvent, stackEvent } from './records/events.js';
export type { GrantRecord } from './records/grants.js';
export { isHeld, LEASE_MS, type Lease, type LeaseHolder, LeaseLost, MAX_FAILURES } from './records/leases.js';
export type { NewOperation, Operation, OperationSummary, Outcome, StackSettings } from './records/operations.js';
export { SCALE } from './records/operations.js';
export type { Notice, WaitingNotice } from './records/outbox.js';
export type { ProjectRecords, RecordOfObject } from './records/project.js';
export type { PublishedRecord } from './records/published.js';
export type { ResourceRecord, ResourceSummary } from './records/resources.js';
export type { GuestSettings, Protection, Root } from './records/roots.js';
export type { Snapshot } from './records/snapshots.js';
export type { ConfigSummary } from './records/software-configs.js';
export type {
  StackDirectory,
  StackFilter,
  StackPage,
  StackRecord,
  StackSortKey,
  StackSummary,
} from './records/stacks.js';
export type { TreeRecords } from './records/tree.js';
export { inShortTurn, noteNewConnection } from './short-turns.js';
export { type Keys, Store } from './store.js';
export type { EventKind, EventRow, Status } from './tables.js';
export type { FencedTransaction, Records, StackTransaction } from './transactions.js';
