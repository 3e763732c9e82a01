// Arithmetic, as in Python: integers are exact, and dividing two of them rounds down.
import { Fault } from '../diagnostics/fault.js';
import { limits } from '../limits.js';
import { magnitude, modulo, type Numeric, readFloat, toInteger } from '../values/python-number.js';
import { Float, integer, isInteger, isNumeric } from '../values/value.js';
import { spendSteps, spendTime } from './budget.js';
import { type Data, isScalar, kindOfData } from './data.js';
import { any, exactInteger, func, int, nullable, number, type Overload, operator, optional } from './signature.js';

const MAX_BITS = Math.ceil(limits.integerDigits * Math.log2(10));
/** Past this many decimal places, rounding changes no float that a template can write. */
const PLACES = 100;

const float = (value: Numeric): number => Number(magnitude(value));
const absolute = (value: bigint): bigint => (value < 0n ? -value : value);
const bitsOf = (value: bigint): number => value.toString(16).length * 4;

function checkBits(bits: number): void {
  if (bits > MAX_BITS) throw new Fault(`a number passes the limit of ${limits.integerDigits} digits`);
  spendSteps(bits / 64);
}

function exact(value: bigint): number | bigint {
  const result = integer(value);
  if (typeof result === 'bigint') checkBits(bitsOf(result));
  return result;
}

function divisor(value: Numeric): Numeric {
  if (float(value) === 0) throw new Fault('division by zero');
  return value;
}

const arithmetic =
  (onIntegers: (a: bigint, b: bigint) => bigint, onFloats: (a: number, b: number) => number) =>
  (left: Numeric, right: Numeric): Numeric =>
    left instanceof Float || right instanceof Float
      ? new Float(onFloats(float(left), float(right)))
      : exact(onIntegers(BigInt(left), BigInt(right)));

const floorDivide = (a: bigint, b: bigint): bigint => (a - BigInt(modulo(a, b) as number | bigint)) / b;
const add = arithmetic(
  (a, b) => a + b,
  (a, b) => a + b,
);
const subtract = arithmetic(
  (a, b) => a - b,
  (a, b) => a - b,
);
const multiply = arithmetic(
  (a, b) => a * b,
  (a, b) => a * b,
);
const divide = arithmetic(floorDivide, (a, b) => a / b);

function modularPower(base: bigint, exponent: bigint, modulus: bigint): Numeric {
  let result = 1n;
  for (const bit of exponent.toString(2)) {
    result = spendTime(() => (result * result * (bit === '1' ? base : 1n)) % modulus);
  }
  return modulo(result, modulus);
}

function power(base: Numeric, exponent: Numeric, modulus: bigint | null): Numeric {
  if (base instanceof Float || exponent instanceof Float || exponent < 0) {
    const result = float(base) ** float(exponent);
    if (modulus !== null || !Number.isFinite(result)) throw new Fault('pow() has no result for these numbers');
    return new Float(result);
  }
  if (modulus !== null) return modularPower(BigInt(base), BigInt(exponent), BigInt(divisor(modulus) as bigint));
  const size = absolute(BigInt(base));
  if (size > 1n) checkBits((size.toString(2).length - 1) * Number(exponent));
  return exact(BigInt(base) ** BigInt(exponent));
}

/** To the nearest multiple of a power of ten; halves go to the even one. */
function roundToPower(value: bigint, zeros: number): bigint {
  const unit = 10n ** BigInt(Math.min(zeros, limits.integerDigits + PLACES));
  const below = floorDivide(value, unit);
  const twice = (value - below * unit) * 2n;
  return (twice > unit || (twice === unit && below % 2n !== 0n) ? below + 1n : below) * unit;
}

function round(value: Numeric, places: number): Numeric {
  if (!(value instanceof Float)) return places >= 0 ? value : exact(roundToPower(BigInt(value), -places));
  if (places >= PLACES || !(Math.abs(value.value) < 1e21)) return value;
  const scaled = BigInt(Math.abs(value.value).toFixed(PLACES).replace('.', ''));
  return new Float(Math.sign(value.value) * Number(`${roundToPower(scaled, PLACES - places)}e-${PLACES}`));
}

function unconvertible(value: Data, wanted: string): never {
  throw new Fault((quote) => `${isScalar(value) ? quote(value) : kindOfData(value)} cannot be made ${wanted}`);
}

function toFloat(value: Data): Float {
  if (isNumeric(value)) return new Float(float(value));
  if (value === null || typeof value === 'boolean') return new Float(Number(value));
  return (typeof value === 'string' && readFloat(value)) || unconvertible(value, 'a float');
}

function shift(value: bigint, bits: number, direction: 1 | -1): Numeric {
  if (bits < 0) throw new Fault('the number of bits to shift may not be negative');
  if (direction === 1) checkBits(bits);
  return exact(value << BigInt(bits * direction));
}

const two = { left: exactInteger, right: exactInteger };
const shifting = { value: exactInteger, bitsNumber: int };

export const math: readonly Overload[] = [
  operator('+', number, number, add),
  operator('-', number, number, subtract),
  operator('*', number, number, multiply),
  operator('/', number, number, (left, right) => divide(left, divisor(right))),
  operator('mod', number, number, (left, right) => modulo(left, divisor(right))),
  func('unary +', { op: number }, ({ op }) => op),
  func('unary -', { op: number }, ({ op }) => multiply(op, -1)),
  func('abs', { op: number }, ({ op }) =>
    op instanceof Float ? new Float(Math.abs(op.value)) : exact(absolute(BigInt(op))),
  ),
  func('sign', { num: number }, ({ num }) => Math.sign(float(num)) || 0),
  func('pow', { a: number, b: number, c: optional(nullable(exactInteger), null) }, ({ a, b, c }) => power(a, b, c)),
  func('round', { number, ndigits: optional(int, 0) }, ({ number, ndigits }) =>
    spendTime(() => round(number, ndigits)),
  ),
  func('int', { value: any }, ({ value }) => toInteger(value ?? 0) ?? unconvertible(value, 'an integer')),
  func('float', { value: any }, ({ value }) => toFloat(value)),
  func('hex', { num: exactInteger }, ({ num }) => `${num < 0n ? '-' : ''}0x${absolute(num).toString(16)}`),
  func('isInteger', { value: any }, ({ value }) => isInteger(value)),
  func('isNumber', { value: any }, ({ value }) => isNumeric(value)),
  func('random', {}, () => new Float(Math.random())),
  func('random', { from: int, to: int }, ({ from, to }) => {
    if (to < from) throw new Fault('random() needs a range that is not empty');
    return exact(BigInt(from + Math.floor(Math.random() * (to - from + 1))));
  }),
  func('bitwiseAnd', two, ({ left, right }) => exact(left & right)),
  func('bitwiseOr', two, ({ left, right }) => exact(left | right)),
  func('bitwiseXor', two, ({ left, right }) => exact(left ^ right)),
  func('bitwiseNot', { arg: exactInteger }, ({ arg }) => exact(~arg)),
  func('shiftBitsLeft', shifting, ({ value, bitsNumber }) => shift(value, bitsNumber, 1)),
  func('shiftBitsRight', shifting, ({ value, bitsNumber }) => shift(value, bitsNumber, -1)),
];
