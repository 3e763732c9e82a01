// What must happen to one resource. A plan and an apply both come here, so they cannot disagree.

import { TYPE } from '../../plugin/index.js';
import type { Report, Scope, ValueMap } from '../../template/index.js';
import { same, within } from '../../template/index.js';
import type { Desired } from '../evaluate/desired.js';
import { checkDesired, draft, withFiles, withFound, withIds } from '../evaluate/desired.js';
import type { Entry } from '../evaluate/entry.js';
import type { Evaluator } from '../evaluate/evaluator.js';
import { otherStacks } from '../evaluate/other-stacks.js';
import { REFUSED_CHANGE } from '../model/errors.js';
import type { Instance, LifecycleRules, StackNode } from '../model/instance.js';
import type { Layout } from '../model/layout.js';
import { placeOfMember } from '../model/layout.js';
import type { Tree } from '../model/tree.js';
import type { ResolvedType } from '../types/resolve-type.js';
import type { Difference } from './diff.js';
import { creation, diff, GONE } from './diff.js';
import type { Refresh } from './drift.js';
import { readAgain } from './drift.js';
import type { Restoring } from './restore.js';
import { fromSnapshot, keepingRestored, valuesBeforeRestore } from './restore.js';
import { leavingIgnored, rulesOf, withIgnored } from './rules.js';
import { valuesAsSuccessor } from './succession.js';
import { inOrderOfPreference, withDeleteCalledOff } from './survivors.js';

export interface Decision {
  readonly desired: Desired;
  readonly difference: Difference;
  /** The instance that goes on, or for a replacement the one that goes. It may be a survivor that is not current. */
  readonly prior: Instance | undefined;
  /** The values that were compared with, where those are not the prior's recorded ones. */
  readonly previous?: ValueMap;
  /** Present if the cloud's object is not to be trusted. It names the properties that were changed by hand. */
  readonly drifted?: readonly string[];
  /** The prior's service says that it no longer exists. */
  readonly isGone?: boolean;
  /** The prior's delete had begun, and is called off. */
  readonly isSpared?: boolean;
  readonly rules?: LifecycleRules;
}

export interface Situation {
  readonly evaluator: Evaluator;
  readonly layout: Layout;
  readonly scope: Scope;
  /** Absent where a plan would create the stack. */
  readonly stack: StackNode | undefined;
  readonly restoring?: Restoring;
  /** Compare with what the cloud has now, not only with what was recorded. */
  readonly refresh?: Refresh;
  /** For a plan: the names of other stacks that will change first, so that their outputs are not known yet. */
  readonly awaited?: readonly string[];
}

function refusalOf(layout: Layout, name: string, { action, certain, refusal }: Difference): Difference['refusal'] {
  if (refusal || !certain || action === 'none' || action === 'create') return refusal;
  if (!layout.registry.restrictedActions(name).includes(action)) return undefined;
  return { message: `The environment's restricted_actions forbid to ${action} "${name}".` };
}

/** Why a goal that lacks an instance may not delete it, if the instance was moved in after that goal was written. */
export function movedFault(tree: Tree | undefined, layout: Layout, instance: Instance): string | undefined {
  const { goalId } = layout.parsedGoal;
  const wasMoved = [...(tree?.within(instance) ?? [])].some(({ features }) => features.movedUnder?.includes(goalId));
  return wasMoved
    ? 'was moved here, and this template from before the move would delete it. Run "up" with one that has it.'
    : undefined;
}

/** The instance goes on under a deprecated type's successor, or the other way round. */
function succession(prior: Instance, desired: Desired, previous: ValueMap): Decision {
  const { handlers, schemas } = desired.type.known;
  const values = new Map([...previous].filter(([name]) => name in schemas));
  const found = diff({ ...prior, resolvedType: handlers.type, values }, desired, true);
  const change = { name: TYPE, before: prior.resolvedType, after: handlers.type, replaces: false };
  const inPlace = { action: 'update', certain: true, changed: new Set([...found.changed, TYPE]) } as const;
  const difference = {
    ...found,
    ...(found.action !== 'replace' && inPlace),
    properties: [change, ...found.properties],
  };
  return { desired, prior, previous, difference };
}

/** The properties that were changed by hand, but for their ignored parts. */
function heededDrift(drifted: ValueMap, recorded: ValueMap, ignore: readonly string[]): ValueMap {
  if (ignore.length === 0) return drifted;
  const heeded = withIgnored(drifted, recorded, ignore);
  const values = Array.from(drifted.keys(), (name) => [name, heeded.get(name) ?? null] as const);
  return new Map(values.filter(([name, value]) => !same(value, recorded.get(name) ?? null)));
}

/** An update may send a whole map or document, so it must carry the ignored parts as the cloud has them now. */
async function withPresentIgnored(
  evaluator: Evaluator,
  decision: Decision,
  ignore: readonly string[],
): Promise<Decision> {
  const { desired, prior, difference } = decision;
  if (!prior || ignore.length === 0 || difference.action !== 'update') return decision;
  const reading = await readAgain(evaluator, prior, desired.type.known, { compared: 'all' });
  if (reading.isGone || reading.drifted.size === 0) return decision;
  const present = new Map([...prior.values, ...reading.drifted]);
  return {
    ...decision,
    desired: { ...desired, values: withIgnored(desired.values, present, ignore) },
    previous: withIgnored(decision.previous ?? prior.values, present, ignore),
  };
}

function forcedReplacement(decision: Decision): Decision {
  const { difference, drifted = [], isGone } = decision;
  if (isGone) return decision;
  const reason = 'Its replacement was asked for.';
  return { ...decision, drifted, difference: { ...difference, action: 'replace', certain: true, reason } };
}

/** What it would take for an instance that exists to serve. */
async function consider(
  { evaluator, refresh }: Situation,
  prior: Instance,
  written: Desired,
  ignore: readonly string[],
  report: Report,
): Promise<Decision> {
  const drafted = leavingIgnored(keepingRestored(written, prior), prior, ignore);
  const desired = drafted.lookups.length > 0 ? await withIds(evaluator, drafted, prior.names, report) : drafted;
  const inherited = await valuesAsSuccessor(evaluator, prior, desired);
  if (inherited) return succession(prior, desired, inherited);
  const reading = await readAgain(evaluator, prior, drafted.type.known, refresh);
  if (reading.isGone)
    return { desired, prior, isGone: true, difference: { ...creation(desired, GONE), action: 'replace' } };

  const recorded = valuesBeforeRestore(prior, desired);
  const { isUsable } = reading;
  const drifted = heededDrift(reading.drifted, recorded, ignore);
  if (drifted.size === 0 && recorded === prior.values)
    return { desired, prior, difference: diff(prior, desired, isUsable) };
  const previous = new Map([...recorded, ...drifted]);
  for (const [name, value] of drifted) if (value === null) previous.delete(name);
  const difference = diff({ ...prior, values: previous }, desired, isUsable);
  if (drifted.size === 0) return { desired, prior, previous, difference };
  const reason = `It was changed outside Convect. ${difference.reason}`.trim();
  return { desired, prior, previous, drifted: [...drifted.keys()], difference: { ...difference, reason } };
}

const SPARED = 'Its deletion had begun, and is called off.';

/** As `consider`, for an instance whose delete has begun. Absent if it cannot serve. */
async function considerSparing(
  situation: Situation,
  prior: Instance,
  written: Desired,
  ignore: readonly string[],
  report: Report,
): Promise<Decision | undefined> {
  const { evaluator, refresh } = situation;
  const spared = !refresh?.replaced?.has(prior.id) && (await withDeleteCalledOff(evaluator, prior, written.type.known));
  const considered = spared && (await consider(situation, spared, written, ignore, report));
  if (!considered || considered.difference.action === 'replace') return undefined;
  return {
    ...considered,
    prior,
    isSpared: true,
    difference: { ...considered.difference, action: 'update', reason: SPARED },
  };
}

/** The decision for the first instance that can serve, or else for the current one. Absent if there is none to decide on. */
async function choose(
  situation: Situation,
  instances: readonly Instance[],
  drafted: Desired,
  ignore: readonly string[],
  report: Report,
): Promise<Decision | undefined> {
  const { refresh } = situation;
  let fallback: Decision | undefined;
  for (const prior of inOrderOfPreference(instances, refresh?.returnsTo)) {
    const { phase } = prior.lifecycle;
    const sparing = phase === 'deleting' && (await considerSparing(situation, prior, drafted, ignore, report));
    if (sparing) return sparing;
    if (!prior.current && phase !== 'live' && !drafted.type.known.handlers.composite) continue;
    const considered = await consider(situation, prior, drafted, ignore, report);
    const candidate = refresh?.replaced?.has(prior.id) ? forcedReplacement(considered) : considered;
    // A replacement that a crash stopped before its create began must not shut out the instance that it was to replace.
    if (candidate.difference.action !== 'replace' && phase !== 'planned') return candidate;
    if (prior.current || !fallback) fallback = candidate;
  }
  return fallback;
}

async function draftOf(situation: Situation, entry: Entry, type: ResolvedType, report: Report): Promise<Desired> {
  const { evaluator, layout, restoring } = situation;
  let drafted = await evaluator.fetcher.settle((note) => draft(evaluator, situation, entry, type, note), report);
  const saved = restoring?.saved.get([...layout.path, entry.definition.name].join('/'));
  if (restoring && saved) drafted = fromSnapshot(drafted, saved, restoring, report);
  if (type.known.handlers.takesFiles) drafted = withFiles(drafted, layout);
  if (!type.known.handlers.lookUp) return drafted;
  return withFound(evaluator, drafted, otherStacks(evaluator, situation.awaited), report);
}

export async function decide(
  situation: Situation,
  entry: Entry,
  type: ResolvedType,
  report: Report,
): Promise<Decision> {
  const { evaluator, layout, stack } = situation;
  const { definition } = entry;
  const drafted = await draftOf(situation, entry, type, report);
  const rules = rulesOf(layout, entry, report);
  const ignore = rules?.ignore ?? [];

  const instances = stack?.named(definition.name) ?? [];
  let decision = instances.length > 0 ? await choose(situation, instances, drafted, ignore, report) : undefined;
  if (!decision || decision.difference.action === 'replace') {
    const desired = await withIds(evaluator, drafted, undefined, report);
    decision = decision ? { ...decision, desired } : { desired, prior: undefined, difference: creation(desired) };
  }

  if (rules) decision = { ...(await withPresentIgnored(evaluator, decision, ignore)), rules };

  const { desired, difference, prior, isGone } = decision;
  if (difference.action === 'none') return decision;
  const mayStay = difference.action === 'update' || (difference.action === 'replace' && !difference.certain);
  const previous = mayStay ? prior?.values : undefined;
  await checkDesired(evaluator, layout, desired, placeOfMember(layout.template, definition, 'type'), report, previous);
  const refusal = prior?.lifecycle.phase === 'live' && !isGone && refusalOf(layout, definition.name, difference);
  if (refusal) {
    const place = refusal.property ? within(desired.place, refusal.property) : { ...definition.place, atKey: true };
    report({ severity: 'error', ...place, message: refusal.message, code: REFUSED_CHANGE });
  }
  return decision;
}
