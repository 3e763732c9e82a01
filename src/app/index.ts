// What the doors may use: the commands, who may run them, and the forms of their inputs, results and refusals.
export {
  budgetFor,
  MAX_RESOURCES,
  MAX_VALUE_BYTES,
  messageOf,
  Refusal,
  type RefusalCode,
  TimeSlicer,
} from '../engine/index.js';
export type { StoredEvent } from '../store/index.js';
export {
  type Access,
  type Caller,
  hasRole,
  homeOf,
  localAccess,
  ROLES,
  type Role,
  residentOf,
  type ServiceRules,
  type StackRef,
} from './access.js';
export { Client, type PublishOptions, type UpOptions } from './client.js';
export type { Services } from './command.js';
export type { Started } from './commands/changing.js';
export type { FormField, FormGroup, FormReport } from './commands/form.js';
export type { MaskedOutput, ResourceDetails, ShownValue } from './commands/inspecting.js';
export type { OutputView, SnapshotView } from './commands/records/contents.js';
export type { ResourceView } from './commands/records/resources.js';
export type { ConfigView, DeploymentChange, DeploymentView } from './commands/records/software.js';
export type { StackOrder, StackSearch, StackView } from './commands/records/stacks.js';
export type { StackSettings } from './commands/submissions/applying.js';
export type { PreviewedResource } from './commands/submissions/previewing.js';
export type { ValidatedParameter, ValidatedTemplate } from './commands/submissions/validating.js';
export { type PublishedReport, publishConfigured } from './commands/templates.js';
export type { TypeSetting, Verdict } from './commands/types.js';
export { asRefusal, InvalidGoal, type Reason, RequestRefusal } from './errors.js';
export { type FollowOptions, follow } from './follow.js';
export { type GlobalEnvironment, loadGlobalEnvironment, NO_GLOBAL_ENVIRONMENT } from './goals/global-environment.js';
export type { Submission } from './goals/submission.js';
export type { PlanTarget, Present, Target } from './goals/targets.js';
export { MAX_TAG_LENGTH, MAX_TAGS, type StackPath } from './inputs.js';
export { OperationLimit } from './operation-limit.js';
export type * from './reports/reports.js';
export { NOT_KNOWN, statusOf } from './reports/reports.js';
export type { ResourceState, StackIdentity } from './reports/resource-view.js';
export type { StepReport, TimingReport } from './reports/timing.js';
export type { SavedReport } from './saved-plans.js';
export { inReadingOrder } from './stack-order.js';
export {
  CONSOLE_COMMANDS,
  type InputOf,
  REMOTE_COMMANDS,
  REMOTE_VERSION,
  type RemoteName,
  type ResultOf,
  type Run,
  runnerFor,
} from './table.js';
