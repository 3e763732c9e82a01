// A resource's member `lifecycle`: protection, properties that someone else manages, and the order of a replacement.

import type { Report, ResourceDefinition, Value, ValueMap } from '../../template/index.js';
import {
  conformProperties,
  evaluate,
  isMap,
  isUnknown,
  LIFECYCLE,
  referencesOf,
  Secret,
  secret,
  suggest,
  UNKNOWN,
  unwrap,
  within,
} from '../../template/index.js';
import type { Desired } from '../evaluate/desired.js';
import type { Entry } from '../evaluate/entry.js';
import type { Instance, LifecycleRules } from '../model/instance.js';
import type { Layout } from '../model/layout.js';
import { standInScope } from '../model/scope.js';
import type { ResolvedType } from '../types/resolve-type.js';

/** A key may hold dots of its own, as those of metadata often do. */
function partsOf(ignored: string): [property: string, key: string | undefined] {
  const dot = ignored.indexOf('.');
  return dot < 0 ? [ignored, undefined] : [ignored.slice(0, dot), ignored.slice(dot + 1)];
}

function faultOfIgnored(ignored: string, { type }: ResourceDefinition, { known, template }: ResolvedType) {
  const [property, key] = partsOf(ignored);
  const names = [...(template?.parameters.keys() ?? Object.keys(known.schemas))];
  if (known.handlers.open) return undefined;
  if (!names.includes(property))
    return { message: `${type} has no property "${property}" to ignore.`, suggestion: suggest(property, names) };
  const { kind, replacedBy, members } = known.schemas[property] ?? {};
  if (replacedBy) return { message: `"${property}" is an old name.`, suggestion: `Ignore "${replacedBy}".` };
  if (key === undefined) return undefined;
  const hasKeys = template ? template.parameters.get(property)?.type === 'json' : kind === 'map' || kind === 'any';
  if (!hasKeys) return { message: `"${property}" is not a map, so it has no key to ignore.` };
  if (!members || Object.hasOwn(members, key)) return undefined;
  return { message: `"${property}" has no key "${key}" to ignore.`, suggestion: suggest(key, Object.keys(members)) };
}

/** The rules come from parameters alone, so they are known before any resource is touched. */
export function rulesOf(layout: Layout, { definition, type }: Entry, report: Report): LifecycleRules | undefined {
  if (!definition.lifecycle) return undefined;
  const place = within(definition.place, 'lifecycle');
  const scope = standInScope(layout, () => UNKNOWN);
  if (referencesOf(definition.lifecycle, scope, () => {}).length > 0)
    return void report({ severity: 'error', ...place, message: '"lifecycle" may use parameters, but no resource.' });
  const given = unwrap(evaluate(definition.lifecycle, scope, report));
  if (given === null || isUnknown(given)) return undefined;
  if (!isMap(given)) return void report({ severity: 'error', ...place, message: '"lifecycle" must be a map.' });

  const { values } = conformProperties(LIFECYCLE, given, { place, report });
  const [protect, listed, replace] = ['protect', 'ignore', 'replace'].map((name) => unwrap(values.get(name) ?? null));
  const ignore = (Array.isArray(listed) ? listed : []).map(unwrap).filter((each) => typeof each === 'string');
  for (const [index, ignored] of ignore.entries()) {
    const fault = type && faultOfIgnored(ignored, definition, type);
    if (fault) report({ severity: 'error', ...within(place, 'ignore', index), ...fault });
  }
  return {
    ...(typeof protect === 'boolean' && { protect }),
    ...(ignore.length > 0 && { ignore }),
    ...((replace === 'create_first' || replace === 'delete_first') && { replace }),
  };
}

function withKeyOf(map: Value | undefined, source: Value | undefined, key: string): Value | undefined {
  const [own, theirs] = [unwrap(map ?? null), unwrap(source ?? null)];
  if (own !== null && !isMap(own)) return map;
  const kept = isMap(theirs) ? theirs.get(key) : undefined;
  const result: ValueMap = new Map(own ?? []);
  if (kept !== undefined) result.set(key, source instanceof Secret ? secret(kept) : kept);
  else if (!result.delete(key)) return map;
  if (result.size === 0 && theirs === null) return undefined;
  return map instanceof Secret ? secret(result) : result;
}

/** `values`, with the ignored parts as `source` has them. */
export function withIgnored(values: ValueMap, source: ValueMap, ignore: readonly string[]): ValueMap {
  const result = new Map(values);
  for (const [property, key] of ignore.map(partsOf)) {
    const theirs = source.get(property);
    const value = key === undefined ? theirs : withKeyOf(result.get(property), theirs, key);
    if (value === undefined || value === null) result.delete(property);
    else result.set(property, value);
  }
  return result;
}

/** What the template wants of an instance that exists. Only a new instance gets the ignored parts from the template. */
export function leavingIgnored(desired: Desired, prior: Instance, ignore: readonly string[]): Desired {
  if (ignore.length === 0 || prior.lifecycle.phase === 'planned') return desired;
  const ignored = new Set(ignore);
  const lookups = desired.lookups.filter(
    ({ path: [property, key] }) => !ignored.has(`${property}`) && !ignored.has(`${property}.${key}`),
  );
  return { ...desired, values: withIgnored(desired.values, prior.values, ignore), lookups };
}

export const cannotCreateFirst = (path: string): string =>
  `"${path}" has "replace: create_first", but the old one must be deleted before its replacement can be made.`;
