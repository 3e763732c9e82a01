// What commands print, as plain JSON. Secrets are masked, except in outputs that a member has asked to see.

import {
  type Approval,
  type Catalog,
  type Change,
  type Kept,
  type Plan,
  type PropertyChange,
  SecretTexts,
  type StackChange,
} from '../../engine/index.js';
import type { EventKind, StoredEvent } from '../../store/index.js';
import {
  type Diagnostic,
  hasUnknown,
  isMap,
  isUnknown,
  type Json,
  mapMembers,
  mask,
  Secret,
  same,
  secret,
  toPlain,
  type Value,
} from '../../template/index.js';
import { discreetDiagnostics } from '../secrets/diagnostics.js';
import { echoesInOutputs } from '../secrets/echoes.js';

export const NOT_KNOWN = '(known after apply)';

export interface PropertyReport {
  readonly name: string;
  readonly before?: Json;
  readonly after?: Json;
  /** The same with the names that the templates use in place of ids, if those tell the two apart. */
  readonly named?: { readonly before?: Json; readonly after?: Json };
  /** False if part of `after` is only known once the apply has reached it. */
  readonly known: boolean;
  /** This change is why the resource is replaced. */
  readonly replaces: boolean;
}

export interface ChangeReport extends Omit<Change, 'properties' | 'names'> {
  readonly properties: readonly PropertyReport[];
}

export interface StackChangeReport extends Omit<StackChange, 'before' | 'after'> {
  readonly before?: Json;
  readonly after?: Json;
}

export interface PlanReport {
  readonly valid: boolean;
  readonly diagnostics: readonly Diagnostic[];
  readonly changes: readonly ChangeReport[];
  /** The changes that belong to no resource, such as those to parameters and outputs. */
  readonly stack_changes: readonly StackChangeReport[];
  /** The parameters and environments that come from the state, and not from the request. */
  readonly kept: Kept;
  /** Pass it to `up`, which refuses it if the stack has changed since, and stops rather than lose anything else. */
  readonly approval: Approval;
  /** The parameters that need a value. Absent if there are none. */
  readonly missing?: readonly { readonly name: string; readonly hidden: boolean }[];
  /** If it was asked for, and the plan is valid: the text of the plan's file. */
  readonly saved?: string;
}

export interface OutputReport {
  readonly key: string;
  readonly description?: string;
  /** As JSON text, which keeps large integers and 1.0 exact. */
  readonly json: string;
  /** Some of it is secret, and is masked unless it was asked for. */
  readonly secret: boolean;
  readonly error?: string;
}

export interface StackReport {
  readonly name: string;
  readonly id: string;
  /** As in Heat, such as `CREATE_COMPLETE`. */
  readonly status: string;
  readonly reason: string;
  readonly cloud: string;
  readonly description: string;
  readonly created_at: string;
  readonly updated_at: string | null;
  readonly tags: readonly string[];
}

export interface StackDetails extends StackReport {
  readonly parameters: Readonly<Record<string, string>>;
  /** The number of its newest operation. */
  readonly operation: number | null;
  /** In progress, but no process is working on it. */
  readonly interrupted: boolean;
  readonly protected: { readonly stack: boolean; readonly resources: readonly string[] };
  /** The paths whose `lifecycle` protects them. Like the outputs, they are left out unless outputs are asked for. */
  readonly protectedByTemplate: readonly string[];
  readonly outputs: readonly OutputReport[];
}

export interface ResourceReport {
  readonly path: string;
  readonly name: string;
  readonly type: string;
  readonly status: string;
  readonly reason: string;
  readonly physical_id: string | null;
  /** The paths of the resources that refer to it or depend on it. */
  readonly required_by: readonly string[];
}

export interface HookReport {
  readonly path: string;
  readonly hook: string;
}

export interface EventReport {
  readonly sequence: number;
  readonly time: string;
  /** `routine` if the reason adds nothing to the status, and `stand-in` if the sandbox answered for a guest. */
  readonly kind: EventKind | null;
  /** Empty for an event of the root stack. */
  readonly path: string;
  readonly type: string;
  readonly status: string;
  readonly reason: string;
  readonly physical_id: string | null;
}

export interface HistoryReport {
  readonly number: number;
  readonly status: string;
  readonly reason: string;
  readonly user: string;
  readonly time: string;
  /** The first entry that had the same template, files and parameters. */
  readonly goal: number;
  readonly description: string;
  readonly parameters: Readonly<Record<string, string>>;
}

export interface SnapshotReport {
  readonly id: string;
  readonly name: string | null;
  readonly status: string;
  readonly reason: string;
  readonly created_at: string;
}

const readable = (value: Value): Value => (isUnknown(value) ? NOT_KNOWN : mapMembers(value, readable));
export const shownValue = (value: Value | undefined): Json | undefined =>
  value === undefined ? undefined : (toPlain(readable(mask(value))) as Json);

function namedValues(change: PropertyChange, names: ReadonlyMap<string, string>): PropertyReport['named'] {
  const named = (value: Value): Value =>
    typeof value === 'string' ? (names.get(value) ?? value) : mapMembers(value, named);
  const sent: Value[] = [mask(change.before ?? null), mask(change.after ?? null)];
  const written = sent.map<Value>(named);
  if (same(sent, written) || same(written[0], written[1])) return undefined;
  const [before, after] = written.map((value: Value) => shownValue(value ?? undefined));
  return { before, after };
}

export function changeReport({ properties, names, ...change }: Change): ChangeReport {
  const report = properties.map((property) => {
    const { name, before, after, replaces } = property;
    const named = names && namedValues(property, names);
    const known = !hasUnknown(after ?? null);
    return { name, before: shownValue(before), after: shownValue(after), ...(named && { named }), known, replaces };
  });
  return Object.assign(change, { properties: report });
}

/** The secrets that a plan's recorded resources were sent, and those of them that have become physical ids. */
export function secretsOfPlan(plan: Plan): { sent: SecretTexts; ids: SecretTexts } {
  const recorded = plan.items().flatMap(({ item }) => item.instance ?? []);
  const sent = SecretTexts.in(recorded.map(({ values }) => values));
  return {
    sent,
    ids: SecretTexts.in(recorded.flatMap(({ physicalId = '' }) => (sent.has(physicalId) ? secret(physicalId) : []))),
  };
}

function missingParameters({ problems, parsedGoal }: Plan): PlanReport['missing'] {
  const names = problems.flatMap(({ code, via, path }) =>
    code === 'missing-parameter' && !via ? String(path.at(-1)) : [],
  );
  if (names.length === 0) return undefined;
  const hidden = parsedGoal.hiddenParameterNames;
  return names.map((name) => ({ name, hidden: hidden.has(name) }));
}

/** A value that becomes a secret may well stay the same, so its earlier form is masked too. */
function markedAs(before: Value, after: Value | undefined): Value {
  if (after instanceof Secret) return secret(before);
  if (Array.isArray(before) && Array.isArray(after)) return before.map((item, index) => markedAs(item, after[index]));
  if (!isMap(before) || !isMap(after)) return before;
  return new Map(Array.from(before, ([key, member]) => [key, markedAs(member, after.get(key))]));
}

export function planReport(catalog: Catalog, plan: Plan, kept: Kept, more: readonly StackChange[]): PlanReport {
  const { isValid: valid, approval } = plan;
  const { sent, ids } = secretsOfPlan(plan);
  const inOutputs = echoesInOutputs(sent, plan.root.layout?.template);
  const marked = <T extends Pick<StackChange, 'before' | 'after'>>(change: T, secrets = ids): T => ({
    ...change,
    before: change.before && secrets.mark(markedAs(change.before, change.after)),
    after: change.after && secrets.mark(change.after),
  });
  const stack_changes = [...plan.stackChanges, ...more]
    .map((change) => marked(change, change.kind === 'output' ? inOutputs : ids))
    .map(({ before, after, ...change }) => ({
      ...change,
      before: shownValue(before),
      after: shownValue(after),
    }));
  const changes = plan.changes.map((change) =>
    changeReport({ ...change, properties: change.properties.map((each) => marked(each)) }),
  );
  return {
    valid,
    diagnostics: discreetDiagnostics(catalog, plan.parsedGoal, plan.diagnostics),
    changes,
    stack_changes,
    kept,
    approval,
    missing: missingParameters(plan),
  };
}

export const isoTime = (time: number): string => new Date(time).toISOString();
export const statusOf = ({ action, status }: { action: string; status: string }): string => `${action}_${status}`;

export function eventReport(event: StoredEvent, path: string): EventReport {
  const { sequence, kind, reason, resourceType: type, physicalId: physical_id } = event;
  return { sequence, time: isoTime(event.time), kind, path, type, status: statusOf(event), reason, physical_id };
}
