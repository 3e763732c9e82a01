// What must happen to one resource. A plan and an apply both come here, so they cannot disagree.
import { type Json, type Report, type Scope, same, type ValueMap, within } from '../template/index.js';
import { checkDesired, type Desired, draft, withFiles, withFound, withIds } from './desired.js';
import { creation, type Difference, diff } from './diff.js';
import { observedValues } from './drift.js';
import type { Instance } from './instance.js';
import { type Layout, placeOfMember } from './layout.js';
import type { Entry } from './outline.js';
import type { ResolvedType } from './resolve-type.js';
import { InstanceState, type Properties } from './resource-state.js';
import type { Session } from './session.js';
import type { StackNode, Tree } from './tree.js';

export interface Decision {
  readonly desired: Desired;
  readonly difference: Difference;
  /** The instance that goes on, or for a replacement the one that goes. It may be a survivor that is not current. */
  readonly prior: Instance | undefined;
  /** After a refresh: the prior's properties as the cloud has them, or that it has none. */
  readonly observed?: ValueMap;
  readonly isGone?: boolean;
}

export interface Situation {
  readonly session: Session;
  readonly layout: Layout;
  readonly scope: Scope;
  /** Absent where a plan would create the stack. */
  readonly stack: StackNode | undefined;
  /** By path: what a restore makes resources from. */
  readonly snapshots?: Readonly<Record<string, Json>>;
  /** Compare with what the cloud has now, not only with what was recorded. */
  readonly refresh?: boolean;
  /** The paths of the resources that may not be replaced. */
  readonly protectedPaths: readonly string[];
}

/** The code of a problem that is about a change to what exists, not about the template. */
export const REFUSED_CHANGE = 'refused-change';

async function isUsable(session: Session, instance: Instance, { known: { handlers } }: ResolvedType): Promise<boolean> {
  if (handlers.composite || instance.resolvedType !== handlers.type) return true;
  // Its guest failed or stayed silent, and will not try again.
  if (instance.progress.awaitsSignals) return false;
  return (
    instance.physicalId !== undefined && ((await handlers.usable?.(new InstanceState(session, instance))) ?? false)
  );
}

function refusalOf(
  { layout, protectedPaths }: Situation,
  name: string,
  { action, certain, refusal }: Difference,
): Difference['refusal'] {
  if (refusal || !certain || action === 'none' || action === 'create') return refusal;
  if (layout.registry.restrictedActions(name).includes(action)) {
    return { message: `The environment's restricted_actions forbid to ${action} "${name}".` };
  }
  if (action === 'replace' && isProtected(protectedPaths, [...layout.path, name])) {
    return { message: `"${name}" is protected from replacement.` };
  }
  return undefined;
}

/** Whether the resource, one that holds it, or one that it holds is protected. */
export function isProtected(protectedPaths: readonly string[], path: readonly string[]): boolean {
  const own = `${path.join('/')}/`;
  return protectedPaths.some((other) => own.startsWith(`${other}/`) || `${other}/`.startsWith(own));
}

/** Why a goal may not delete an instance that it lacks, if it may not. */
export function removalFault(
  tree: Tree | undefined,
  layout: Layout,
  protectedPaths: readonly string[],
  instance: Instance,
): string | undefined {
  const { goalId } = layout.program;
  if ([...(tree?.within(instance) ?? [])].some(({ progress }) => progress.movedUnder?.includes(goalId)))
    return 'was moved here, and this template from before the move would delete it. Run "up" with one that has it.';
  return isProtected(protectedPaths, [...layout.path, instance.name])
    ? 'is protected, and this would delete it.'
    : undefined;
}

/** What it would take for an instance that exists to serve. */
async function consider(
  { session, refresh }: Situation,
  prior: Instance,
  drafted: Desired,
  report: Report,
): Promise<Decision> {
  const desired = drafted.lookups.length > 0 ? await withIds(session, drafted, prior.progress.names, report) : drafted;
  const { handlers } = drafted.type.known;
  const isObservable =
    refresh && prior.progress.phase === 'live' && prior.resolvedType === handlers.type && !handlers.composite;
  const observed = isObservable ? await observedValues(session, prior) : prior.values;
  if (!observed)
    return {
      desired,
      prior,
      isGone: true,
      difference: { ...creation(desired, 'It was deleted outside Convect.'), action: 'replace' },
    };
  const usable = !prior.progress.damaged || (await isUsable(session, prior, drafted.type));
  if (observed === prior.values || same(observed, prior.values))
    return { desired, prior, difference: diff(prior, desired, usable) };
  const difference = diff({ ...prior, values: observed }, desired, usable);
  return {
    desired,
    prior,
    observed,
    difference: { ...difference, reason: `It was changed outside Convect. ${difference.reason}` },
  };
}

export async function decide(
  situation: Situation,
  entry: Entry,
  type: ResolvedType,
  report: Report,
): Promise<Decision> {
  const { session, layout, scope, stack } = situation;
  const { definition } = entry;
  const { restore } = type.known.handlers;
  const snapshot = restore && situation.snapshots?.[[...layout.path, definition.name].join('/')];
  const overlay = restore && snapshot ? (properties: Properties) => restore(snapshot, properties) : undefined;
  let drafted = await session.reader.settle((note) => draft(scope, entry, type, note, overlay), report);
  if (type.known.handlers.takesFiles) drafted = withFiles(drafted, layout);
  if (type.known.handlers.lookUp) drafted = await withFound(session, drafted, report);

  let decision: Decision | undefined;
  // The current instance first. If that cannot serve, one that it was to replace may: so a rollback reuses a survivor.
  const instances = stack?.named(definition.name) ?? [];
  for (const prior of instances.length > 1
    ? instances.toSorted((a, b) => Number(b.current) - Number(a.current))
    : instances) {
    if (!prior.current && prior.progress.phase !== 'live' && !type.known.handlers.composite) continue;
    const candidate = await consider(situation, prior, drafted, report);
    if (candidate.difference.action !== 'replace') {
      decision = candidate;
      break;
    }
    decision ??= candidate;
  }

  if (!decision || decision.difference.action === 'replace') {
    const desired = await withIds(session, drafted, undefined, report);
    decision = decision ? { ...decision, desired } : { desired, prior: undefined, difference: creation(desired) };
  }
  const { desired, difference, prior } = decision;
  if (difference.action === 'none') return decision;

  await checkDesired(session, layout, desired, placeOfMember(layout.template, definition, 'type'), report);
  const refusal =
    prior?.progress.phase === 'live' && !decision.isGone
      ? refusalOf(situation, definition.name, difference)
      : undefined;
  if (refusal) {
    const place = refusal.property ? within(desired.place, refusal.property) : { ...definition.place, atKey: true };
    report({ severity: 'error', ...place, message: refusal.message, code: REFUSED_CHANGE });
  }
  return decision;
}
