import { isMap, pythonJson, reveal, type Value } from '../../plugin/index.js';

/** A metadata property as Nova and Cinder take it: values that are not text become JSON. */
export function metadataText(metadata: Value | undefined): Record<string, string> {
  const map = reveal(metadata ?? null);
  const entries = isMap(map) ? [...map] : [];
  return Object.fromEntries(
    entries.map(([key, value]) => [key, typeof value === 'string' ? value : pythonJson(value)]),
  );
}
