// What the engine offers to the rest of Convect. Its rooms, from the bottom up: model, types, evaluate, plan, apply,
// ownership, guests, requests, transfer. Each imports only those before it.

export { type SnapshotContents, snapshotContents } from './apply/snapshots.js';
export { Evaluator } from './evaluate/evaluator.js';
export { type ExportedResource, exportResources } from './evaluate/export.js';
export {
  GUEST_API,
  GUEST_IDENTITY,
  HOOK_ROUTE,
  type HookTicket,
  hookSignature,
  keySecret,
  keyToken,
  resourceArn,
  urlSignature,
} from './evaluate/guest-access.js';
export {
  type ImplicitOrder,
  nodeOf,
  type Output,
  readAttributes,
  readImplicitOrder,
  readLayout,
  readOutputs,
  shownInstance,
} from './evaluate/inspect.js';
export { keyResource, metadataOf, reachableWithKey } from './guests/keys.js';
export { type Clock, SYSTEM_CLOCK } from './model/clock.js';
export { messageOf, Refusal, type RefusalCode } from './model/errors.js';
export {
  type Goal,
  isOperatorsFile,
  isPinnedFile,
  OPERATORS_PREFIX,
  PINNED_PREFIX,
  type PinnedProvider,
} from './model/goal.js';
export { inherit, type Kept, withEarlierEnvironments } from './model/inherit.js';
export { type Instance, pathOf, type StackNode } from './model/instance.js';
export type { Layout } from './model/layout.js';
export { runPatterns } from './model/layout.js';
export { DEFAULT_TIMEOUT_MINUTES, MAX_NESTING, MAX_RESOURCES, MAX_VALUE_BYTES } from './model/limits.js';
export { type ListedResource, listEvents, listResources } from './model/listings.js';
export { instanceNamed } from './model/lone-instance.js';
export { ParsedGoal } from './model/parsed-goal.js';
export { type Approval, type OperationHandle, type OperationRequest, requestOf } from './model/request.js';
export { hiddenValuesOf, SecretTexts } from './model/secrets.js';
export { shownGoal } from './model/shown.js';
export { givesGoal } from './model/stack-actions.js';
export { budgetFor, TimeSlicer } from './model/time-slicer.js';
export type { Span, Tracer } from './model/tracing.js';
export type { Tree } from './model/tree.js';
export { notePresence } from './model/turns.js';
export { CoalescedCheck } from './ownership/coalesced-check.js';
export { Supervisor, type SupervisorOptions } from './ownership/supervisor.js';
export type { Change } from './plan/changes.js';
export type { PropertyChange } from './plan/diff.js';
export { validate } from './plan/make-plan.js';
export { invalid, Plan } from './plan/plan.js';
export { changesAnything, type PlanItem, type PlannedStack } from './plan/plan-item.js';
export { protectedByTemplate } from './plan/protection.js';
export { OVER_QUOTA } from './plan/quota.js';
export { differences, type StackChange } from './plan/stack-changes.js';
export { type Caller, evaluatorFor } from './requests/caller.js';
export {
  type ApplyOptions,
  applyGoal,
  instancesToReplace,
  type PlanRequest,
  planGoal,
  type Standing,
  standingOf,
} from './requests/goals.js';
export { changedMeanwhile, idleStack } from './requests/idle-change.js';
export { actOn, cancel, deleteStack, planDelete, setProtection, undoRequest } from './requests/operations.js';
export { answerHook, clearHook, markHealth, signalResource } from './requests/resources.js';
export { deleteSnapshot, takeSnapshot } from './requests/snapshots.js';
export { checkIsFree, checkIsLiveRoot, checkStackName, readCurrent } from './requests/stack-checks.js';
export { dropTemplateProtection } from './requests/still-needed.js';
export type { EventListener } from './run/journal.js';
export { SERVICE_RETRIES } from './run/retry.js';
export { abandonDocument, checkMayAbandon, forgetStack, keptDocument, templateOf } from './transfer/abandon.js';
export { type AbandonDocument, readAbandonDocument } from './transfer/abandon-document.js';
export { type Adoption, adoptStack } from './transfer/adoption.js';
export { type Forgotten, forgetResource } from './transfer/forget.js';
export { type Imported, importResource } from './transfer/import-one.js';
export { moveResource } from './transfer/move.js';
export { type LeftOut, type Relations, type Selection, survey } from './transfer/survey.js';
export { Catalog, type KnownType } from './types/catalog.js';
export { NO_CLOUD } from './types/extend-type.js';
export { misfits } from './types/provider.js';
