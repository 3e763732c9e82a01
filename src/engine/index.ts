export { abandonDocument, checkMayAbandon, forgetStack, keptDocument, templateOf } from './abandon.js';
export { type Adoption, adoptStack } from './adoption.js';
export { Catalog, type KnownType } from './catalog.js';
export { deploymentFromRow, StoredDeployments } from './deployments.js';
export type { PropertyChange } from './diff.js';
export * from './engine.js';
export { messageOf, Refusal, type RefusalCode } from './errors.js';
export { type ExportedResource, exportResources } from './export.js';
export { NO_CLOUD } from './extend-type.js';
export { type Goal, isPinnedFile, PINNED_PREFIX, type PinnedProvider } from './goal.js';
export {
  GUEST_API,
  GUEST_IDENTITY,
  type GuestSettings,
  keySecret,
  keyToken,
  resourceArn,
  STOOD_IN,
  urlSignature,
} from './guest-access.js';
export { instanceNamed, keyHolder, metadataOf, reachableWithKey } from './guest-keys.js';
export { type HandedStack, readHanded } from './handed.js';
export { describeHolder, isDead } from './holder.js';
export { answerHook, HOOK_ROUTE, type HookTicket, hookSignature } from './hooks.js';
export type { Host, HostOptions } from './host.js';
export { changedMeanwhile, idleStack } from './idle-change.js';
export * from './inspect.js';
export { type Instance, pathOf } from './instance.js';
export type { EventListener } from './journal.js';
export type { Layout } from './layout.js';
export { DEFAULT_TIMEOUT_MINUTES, MAX_NESTING, MAX_RESOURCES } from './limits.js';
export { Lookout } from './lookout.js';
export { moveResource } from './move.js';
export type { Notice } from './notices.js';
export { type Change, Plan } from './plan.js';
export { changesAnything, type PlanItem, type PlannedStack } from './plan-item.js';
export { Program } from './program.js';
export { misfits } from './provider.js';
export { type Approval, type OperationRequest, type Protection, requestOf } from './request.js';
export * from './resource-requests.js';
export type { Session } from './session.js';
export { SERVICE_PATIENCE } from './setbacks.js';
export { shownGoal } from './shown.js';
export { deleteSnapshotsOf, type SnapshotContents, snapshotContents } from './snapshots.js';
export { configFromRow, configToRow } from './software-configs.js';
export { checkIsFree, checkIsIdle, checkIsLiveRoot, checkStackName } from './stack-checks.js';
export { type LeftOut, type Selection, survey } from './survey.js';
export type { Span, Tracer } from './tracing.js';
export type { StackNode, Tree } from './tree.js';
