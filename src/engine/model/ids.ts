import { randomUUID } from 'node:crypto';

let last = 0;

/** A UUID of version 7. It rises with each call, so that a large stack's rows go to the end of their indexes. */
export function risingId(): string {
  last = Math.max(last + 1, Date.now());
  const time = last.toString(16).padStart(12, '0');
  return [time.slice(0, 8), `${time.slice(8)}-7${randomUUID().slice(15)}`].join('-');
}
