// Numbers as Python reads and writes them.
import { limits } from '../limits.js';
import { Float, integer } from './value.js';

export type Numeric = number | bigint | Float;

/** A number that JavaScript's comparisons accept. */
export const magnitude = (value: Numeric): number | bigint => (value instanceof Float ? value.value : value);

export function floatText(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const size = Math.abs(value);
  if (size >= 1e16 || size < 1e-4) return value.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

/** Python's `int(text)`. */
export function readInteger(text: string): number | bigint | undefined {
  const word = text.trim();
  if (word.length > limits.integerDigits || !/^[+-]?\d+(?:_\d+)*$/.test(word)) return undefined;
  return integer(BigInt(word.replaceAll('_', '')));
}

/** Python's `float(text)`. */
export function readFloat(text: string): Float | undefined {
  const word = text.trim().toLowerCase();
  if (word.length > limits.integerDigits) return undefined;
  if (/^[+-]?nan$/.test(word)) return new Float(Number.NaN);
  if (/^[+-]?inf(inity)?$/.test(word)) return new Float(word.startsWith('-') ? -Infinity : Infinity);
  const bare = word.replace(/(?<=\d)_(?=\d)/g, '');
  return /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/.test(bare) ? new Float(Number(bare)) : undefined;
}

/** Python's `int(value)`: it cuts a fraction off, and reads text. */
export function toInteger(value: unknown): number | bigint | undefined {
  if (typeof value === 'number' || typeof value === 'bigint') return value;
  if (typeof value === 'boolean') return Number(value);
  if (typeof value === 'string') return readInteger(value);
  return value instanceof Float && Number.isFinite(value.value) ? integer(BigInt(Math.trunc(value.value))) : undefined;
}

/** An integer where the value is or spells one, else a float. */
export function toNumber(value: unknown): Numeric | undefined {
  if (value instanceof Float) return value;
  return toInteger(value) ?? (typeof value === 'string' ? readFloat(value) : undefined);
}

/** Python's `%`, whose result has the sign of the divisor. */
export function modulo(left: Numeric, right: Numeric): Numeric {
  if (left instanceof Float || right instanceof Float) {
    const divisor = Number(magnitude(right));
    const rest = Number(magnitude(left)) % divisor;
    if (rest === 0) return new Float(divisor < 0 ? -0 : 0);
    return new Float(rest < 0 === divisor < 0 ? rest : rest + divisor);
  }
  const divisor = BigInt(right);
  return integer(((BigInt(left) % divisor) + divisor) % divisor);
}
