// Rules that many types' `check` handlers share. They must allow for values that are not known yet.
import { type CheckContext, isUnknown, type Unknown } from '../../plugin/index.js';

/** Whether a value is there, or may be once it is known. */
export function mayBeSet(value: unknown): boolean {
  return Array.isArray(value) ? value.length > 0 : Boolean(value);
}

/** Whether a value is certainly there. */
export function isSet(value: unknown): boolean {
  return !isUnknown(value) && mayBeSet(value);
}

export function known<T>(value: T | Unknown): T | undefined {
  return isUnknown(value) ? undefined : value;
}

/** The items of a list that are known, with their indexes. */
export function knownItems<T>(list: readonly (T | Unknown)[] | Unknown | undefined): [T, number][] {
  return (known(list) ?? []).flatMap((item, index) => (isUnknown(item) ? [] : [[item, index]]));
}

export function atMostOne<P>({ properties, report }: CheckContext<P>, ...names: (keyof P & string)[]): void {
  const [first, second] = names.filter((name) => isSet(properties[name]));
  if (second) report.error(second, `"${first}" and "${second}" cannot be used together.`, 'Remove one of them.');
}

export function exactlyOne<P>(context: CheckContext<P>, ...names: (keyof P & string)[]): void {
  atMostOne(context, ...names);
  if (names.some((name) => mayBeSet(context.properties[name]))) return;
  context.report.error([], `One of ${names.map((name) => `"${name}"`).join(' and ')} is needed.`);
}

/** The maps in a list that has not been checked yet, as `order` sees it. */
export function mapsIn(list: unknown): Record<string, unknown>[] {
  return Array.isArray(list) ? list.filter((item) => typeof item === 'object' && item !== null) : [];
}
