import { Float, isMap, Secret, type Value } from './value.js';

/** Whether nothing can tell two values apart. Unlike `same`, it minds secret marks and the order of keys. */
export function identical(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (a instanceof Secret) return b instanceof Secret && identical(a.value, b.value);
  if (a instanceof Float) return b instanceof Float && Object.is(a.value, b.value);
  if (Array.isArray(a))
    return Array.isArray(b) && a.length === b.length && a.every((item, index) => identical(item, b[index] ?? null));
  if (!isMap(a) || !isMap(b) || a.size !== b.size) return false;
  const keys = b.keys();
  for (const [key, member] of a) if (keys.next().value !== key || !identical(member, b.get(key) ?? null)) return false;
  return true;
}
