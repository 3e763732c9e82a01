// A restore lays properties from a snapshot over the template's, such as the image that holds a server's saved disk.

import type { Json, Report, Value, ValueMap } from '../../template/index.js';
import { conformProperties, decodeValue, encodeValue, fromPlain, same } from '../../template/index.js';
import type { Desired } from '../evaluate/desired.js';
import type { Instance, Restored } from '../model/instance.js';
import { plainProperties } from '../model/properties.js';

export interface Restoring {
  /** By path, what each resource saved. */
  readonly saved: ReadonlyMap<string, Json>;
  /** The restore's number. Absent in the plan of one that has not begun. */
  readonly operation: number | undefined;
}

const writtenOf = ({ written }: Restored): ValueMap => decodeValue(written) as ValueMap;

const withoutNulls = (...maps: ValueMap[]): ValueMap =>
  new Map([...new Map(maps.flatMap((map) => [...map]))].filter(([, value]) => value !== null));

export function fromSnapshot(drafted: Desired, saved: Json, { operation }: Restoring, report: Report): Desired {
  const { handlers, schemas } = drafted.type.known;
  const overlay = Object.entries(handlers.restore?.(saved, plainProperties(drafted.values)) ?? {});
  if (overlay.length === 0 || drafted.externalId !== undefined) return drafted;
  const laid: ValueMap = new Map<string, Value>(overlay.map(([name, value]) => [name, fromPlain(value)]));
  const { values, lookups } = conformProperties(schemas, withoutNulls(drafted.values, laid), {
    place: drafted.place,
    // The values have been checked once, and now hold defaults that would be taken for deprecated properties in use.
    report: (problem) => {
      if (problem.severity === 'error') report(problem);
    },
  });
  const written = encodeValue(new Map(overlay.map(([name]) => [name, drafted.values.get(name) ?? null])));
  return { ...drafted, values, lookups, restored: { operation, written } };
}

/** Keeps what an earlier restore gave the instance, unless the template has since changed those properties. */
export function keepingRestored(drafted: Desired, { features: { restored }, values }: Instance): Desired {
  if (!restored || drafted.restored) return drafted;
  const written = writtenOf(restored);
  if ([...written].some(([name, value]) => !same(value, drafted.values.get(name) ?? null))) return drafted;
  const laid: ValueMap = new Map<string, Value>(Array.from(written.keys(), (name) => [name, values.get(name) ?? null]));
  const lookups = drafted.lookups.filter(({ path }) => !written.has(String(path[0])));
  return { ...drafted, values: withoutNulls(drafted.values, laid), lookups, restored };
}

/** The values to compare with. A snapshot that is restored a second time must count as a change again. */
export function valuesBeforeRestore(prior: Instance, { restored }: Desired): ValueMap {
  const earlier = prior.features.restored;
  const isAnother = restored && earlier && restored.operation !== earlier.operation;
  return isAnother ? withoutNulls(prior.values, writtenOf(earlier)) : prior.values;
}
