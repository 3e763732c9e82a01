// The one place that chooses between leaving, updating and replacing. It is pure.

import { FILES, FOUND, isUrlOfFile, type PlannedMembers } from '../../plugin/index.js';
import { hasUnknown, isMap, isUnknown, same, type Value } from '../../template/index.js';
import type { Desired } from '../evaluate/desired.js';
import type { Instance } from '../model/instance.js';
import { isUnhealthy } from '../model/lifecycle.js';
import type { Properties } from '../model/properties.js';
import { plainProperties } from '../model/properties.js';

export interface PropertyChange {
  readonly name: string;
  readonly before: Value | undefined;
  readonly after: Value | undefined;
  /** This change is why the resource is replaced. */
  readonly replaces: boolean;
}

export interface Difference {
  /** `create` also stands for finishing a create that was cut short. */
  readonly action: 'none' | 'create' | 'update' | 'replace';
  /** False if it hangs on a value that is not known yet. */
  readonly certain: boolean;
  /** Why, where the action and the properties do not say it all. */
  readonly reason: string;
  readonly properties: readonly PropertyChange[];
  /** The properties that an update must apply. */
  readonly changed: ReadonlySet<string>;
  /** Set if the change is not allowed at all. */
  readonly refusal?: { readonly message: string; readonly property?: string };
}

export const GONE = 'It was deleted outside Convect.';

const NO_NAMES: ReadonlySet<string> = new Set();
const UNCHANGED: Difference = { action: 'none', certain: true, reason: '', properties: [], changed: NO_NAMES };

const isKnown = ({ after }: PropertyChange): boolean => after === undefined || !hasUnknown(after);
const list = (changes: readonly PropertyChange[]): string => changes.map(({ name }) => name).join(', ');
const orNull = (metadata: Value): Value => (isMap(metadata) && metadata.size === 0 ? null : metadata);

export const sourceOf = ({ type }: Desired): string | undefined => type.origin ?? type.template?.file;

export function creation(desired: Desired, reason = ''): Difference {
  const properties = Array.from(
    desired.values,
    ([name, after]): PropertyChange => ({
      name,
      before: undefined,
      after,
      replaces: false,
    }),
  );
  return { action: 'create', certain: true, reason, properties, changed: NO_NAMES };
}

/** A composite type names templates, which a stack from Heat knows by their URLs and a user's own files by their paths. */
function sameButForUrls(before: Value | undefined, after: Value | undefined): boolean {
  if (same(before, after) || isUrlOfFile(before, after)) return true;
  if (Array.isArray(before) && Array.isArray(after))
    return before.length === after.length && before.every((item, index) => sameButForUrls(item, after[index]));
  if (!isMap(before) || !isMap(after) || before.size !== after.size) return false;
  return [...before].every(([key, member]) => after.has(key) && sameButForUrls(member, after.get(key)));
}

function changedProperties(prior: Instance, { values, type }: Desired): PropertyChange[] {
  const isSame = type.known.handlers.composite && !type.template ? sameButForUrls : same;
  const changes: PropertyChange[] = [];
  for (const [name, after] of values) {
    const before = prior.values.get(name);
    if (!isSame(before, after)) changes.push({ name, before, after, replaces: false });
  }
  for (const [name, before] of prior.values) {
    if (!values.has(name)) changes.push({ name, before, after: undefined, replaces: false });
  }
  return changes;
}

/** Why the instance cannot serve, whatever its properties. */
function unfitness(prior: Instance, desired: Desired, usable: boolean): string | undefined {
  const { type } = desired.type.known.handlers;
  if (prior.resolvedType !== type) return `Its type changes from ${prior.resolvedType} to ${type}.`;
  if (prior.lifecycle.phase === 'deleting') return 'Its deletion had begun.';
  if (prior.lifecycle.phase === 'gone') return GONE;
  if (isUnhealthy(prior.lifecycle)) return 'It is marked unhealthy.';
  return usable ? undefined : `It is ${prior.action}_${prior.status}.`;
}

function externalDifference(prior: Instance, { externalId }: Desired): Difference {
  if (prior.placement.external && (prior.physicalId === externalId || isUnknown(externalId))) return UNCHANGED;
  const message =
    'A resource that exists cannot be given another "external_id". Add the external one under a new name.';
  return { ...UNCHANGED, action: 'update', reason: 'Its external_id changes.', refusal: { message } };
}

/** `usable` is false for an instance that has failed, and is still broken now that it has been read again. */
export function diff(prior: Instance, desired: Desired, usable: boolean): Difference {
  const { phase } = prior.lifecycle;
  const unsettled =
    phase === 'live' ? [...(prior.lifecycle.unsettled ?? []), ...(prior.features.lent?.properties ?? [])] : [];
  if (phase === 'planned') return creation(desired);
  if (desired.externalId !== undefined) return externalDifference(prior, desired);

  const { handlers, schemas } = desired.type.known;
  const differing = changedProperties(prior, desired);
  const changed =
    differing.length + unsettled.length > 0 ? new Set([...differing.map(({ name }) => name), ...unsettled]) : NO_NAMES;
  const unfit = unfitness(prior, desired, usable);
  if (unfit) return { action: 'replace', certain: true, reason: unfit, properties: differing, changed };

  if (phase === 'creating' && !handlers.composite) {
    if (differing.length === 0) return creation(desired, 'Its create was cut short.');
    const reason = `Its create was cut short, and ${list(differing)} changed since.`;
    return { action: 'replace', certain: differing.some(isKnown), reason, properties: differing, changed };
  }

  const frozen = differing.find((change) => schemas[change.name]?.immutable && isKnown(change));
  const refusal = frozen && { property: frozen.name, message: `The property "${frozen.name}" cannot be changed.` };
  const demanded = handlers.replaceOn?.(
    plainProperties(desired.values) as PlannedMembers<Properties>,
    {
      previous: plainProperties(prior.values),
      changed,
    },
    prior.data,
  );
  const isFixed = (name: string): boolean =>
    !desired.type.template && name !== FOUND && name !== FILES && !schemas[name]?.updatable;
  const properties = differing.map((change) => ({
    ...change,
    replaces: isFixed(change.name) || (demanded?.includes(change.name) ?? false),
  }));
  const forcing = properties.filter(({ replaces }) => replaces);
  const policies = demanded?.filter((name) => !forcing.some((change) => change.name === name)) ?? [];
  if (forcing.length + policies.length > 0) {
    const certain = forcing.some(isKnown) || (policies.length > 0 && differing.every(isKnown));
    const reason =
      forcing.length > 0 ? `${list(forcing)} cannot change in place.` : `${policies.join(', ')} demands it.`;
    return { action: 'replace', certain, reason, properties, changed, refusal };
  }

  if (!same(orNull(prior.metadata), orNull(desired.metadata))) {
    properties.push({ name: '(metadata)', before: prior.metadata, after: desired.metadata, replaces: false });
  }
  const [source, nextSource] = [prior.source, sourceOf(desired)];
  // The folder may have been another user's. What differs inside the template shows by itself.
  if (source !== nextSource && !isUrlOfFile(source, nextSource?.split('/').at(-1))) {
    properties.push({ name: '(provider)', before: source, after: nextSource, replaces: false });
  }
  if (phase === 'creating') return { ...creation(desired, 'Its create did not finish.'), changed };
  if (properties.length > 0) {
    return {
      action: 'update',
      certain: properties.some(isKnown),
      reason: '',
      properties,
      changed,
      refusal,
    };
  }
  if (changed.size > 0) return { ...UNCHANGED, action: 'update', reason: 'Its last update did not finish.', changed };
  return UNCHANGED;
}
