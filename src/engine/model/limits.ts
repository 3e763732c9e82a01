import { isMap, Secret, type Value } from '../../template/index.js';

export const MAX_NESTING = 10;
export const MAX_RESOURCES = 250_000;
export const DEFAULT_TIMEOUT_MINUTES = 60;

const MAX_VALUE_WEIGHT = 32_000_000;
const MEMBER_WEIGHT = 16;
const MAX_VALUE_DEPTH = 200;

/**
 * Says why a value is too large to keep. A chain of resources can double a value at each link at no cost, since the
 * halves are shared, so this stops counting at the limit.
 */
export function excessOf(value: Value): string | undefined {
  let weight = 0;
  const weigh = (part: Value, depth: number): string | undefined => {
    weight += MEMBER_WEIGHT + (typeof part === 'string' ? part.length : 0);
    if (weight > MAX_VALUE_WEIGHT) return `larger than the limit of ${MAX_VALUE_WEIGHT / 1e6} MB`;
    if (depth > MAX_VALUE_DEPTH) return `nested deeper than the limit of ${MAX_VALUE_DEPTH} levels`;
    if (part instanceof Secret) return weigh(part.value, depth);
    if (!Array.isArray(part) && !isMap(part)) return undefined;
    for (const member of part.values()) {
      const excess = weigh(member, depth + 1);
      if (excess) return excess;
    }
    return undefined;
  };
  return weigh(value, 0);
}
