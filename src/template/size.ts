import { Fault } from './diagnostics/fault.js';
import { limits } from './limits.js';
import { isMap, Secret, type Value } from './values/value.js';

export function checkTextLength(length: number): void {
  if (length > limits.textLength) throw new Fault(`the text would pass the limit of ${limits.textLength} characters`);
}

export function joinText(parts: readonly string[], separator: string): string {
  checkTextLength(parts.reduce((length, part) => length + part.length, separator.length * (parts.length - 1)));
  return parts.join(separator);
}

export function checkParts(count: number): void {
  if (count > limits.textParts)
    throw new Fault(`the text would be cut into more than the limit of ${limits.textParts} parts`);
}

export function splitText(text: string, separator: string | RegExp): string[] {
  const parts = text.split(separator, limits.textParts + 1);
  checkParts(parts.length);
  return parts;
}

export function checkWeight(weight: number): void {
  if (weight > limits.valueWeight) throw new Fault('the result would pass the limit on the size of a value');
}

/** The size of a value once it is written out. Shared members count each time, so it stops at the limits. */
export function weigh(whole: Value): number {
  let weight = 0;
  const visit = (value: Value, depth: number): void => {
    if (typeof value === 'string') weight += value.length;
    else if (value instanceof Secret) visit(value.value, depth);
    else if (Array.isArray(value) || isMap(value)) {
      if (depth >= limits.nesting) throw new Fault(`the result would pass the limit of ${limits.nesting} levels`);
      if (isMap(value)) for (const key of value.keys()) weight += key.length;
      for (const member of value.values()) {
        weight += limits.memberWeight;
        visit(member, depth + 1);
      }
      checkWeight(weight);
    }
  };
  visit(whole, 0);
  return weight;
}
