import { Fault, footprint, limits, TooDeep, type Value } from '../../template/index.js';

/** @limit Stacks: Levels of nested stacks */
export const MAX_NESTING = 10;
/** @limit Stacks: Resources in a stack, with all that is nested in it */
export const MAX_RESOURCES = 250_000;
/** @limit Stacks: Bytes of one output, or of one resource's properties or metadata. A service allows a resource fewer */
export const MAX_VALUE_BYTES = 32_000_000;
export const DEFAULT_TIMEOUT_MINUTES = 60;

/** Says why a value is too large to keep. */
export function excessOf(value: Value, maxBytes = MAX_VALUE_BYTES): string | undefined {
  try {
    if (footprint(value) <= maxBytes) return undefined;
  } catch (error) {
    if (error instanceof TooDeep) return `nested deeper than the limit of ${limits.nesting} levels`;
    if (!(error instanceof Fault)) throw error;
  }
  const setting = maxBytes < MAX_VALUE_BYTES ? " (the service's limits.resource_bytes)" : '';
  return `larger than the limit of ${maxBytes / 1e6} MB${setting}`;
}
