import { isDeepStrictEqual } from 'node:util';
import { type Document, isMap, pythonJson, reveal, type Value, type ValueMap } from '../../plugin/index.js';

/** A metadata property as Nova and Cinder take it: values that are not text become JSON. */
export function metadataText(metadata: Value | undefined): Record<string, string> {
  const map = reveal(metadata ?? null);
  const entries = isMap(map) ? [...map] : [];
  return Object.fromEntries(
    entries.map(([key, value]) => [key, typeof value === 'string' ? value : pythonJson(value)]),
  );
}

/** The drift of such a property. `cloudKeys` are those that the cloud puts in by itself. */
export function driftedMap(
  name: string,
  values: ValueMap,
  held: Document,
  cloudKeys: readonly string[] = [],
): Document {
  const wanted = metadataText(values.get(name));
  const own = Object.entries(held).filter(([key]) => Object.hasOwn(wanted, key) || !cloudKeys.includes(key));
  const actual = Object.fromEntries(own);
  return isDeepStrictEqual(actual, wanted) ? {} : { [name]: actual };
}
