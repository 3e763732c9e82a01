// Seeded choices, and waiting.
import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';

/** Each name has its own sequence, so that timing does not change what its user chooses. */
export function chance(seed, name) {
  let drawn = 0;
  const next = () => hash('sha256', `${seed} ${name} ${drawn++}`, 'buffer').readUInt32BE() / 2 ** 32;
  const between = (low, high) => low + next() * (high - low);
  return {
    next,
    between,
    pick: (items) => items[Math.floor(next() * items.length)],
    pause: (low, high) => sleep(between(low, high)),
  };
}

/** Gives the first result that is truthy, or nothing once the time is up. */
export async function until(seconds, read, pause = 100) {
  for (const end = Date.now() + seconds * 1000; Date.now() < end; await sleep(pause)) {
    const result = await read();
    if (result) return result;
  }
}
