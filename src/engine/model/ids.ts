import { randomUUID } from 'node:crypto';

const hex = (number: number, digits: number): string => number.toString(16).padStart(digits, '0');

let last = 0;

/** A UUID of version 7. It rises with each call, so that a large stack's rows go to the end of their indexes. */
export function risingId(): string {
  last = Math.max(last + 1, Date.now());
  // The time is written in two parts, since V8 is slow to write a number of more than 32 bits.
  return [hex(Math.floor(last / 0x10000), 8), hex(last % 0x10000, 4), `7${randomUUID().slice(15)}`].join('-');
}
