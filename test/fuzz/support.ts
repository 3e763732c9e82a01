import fc from 'fast-check';
import { limits } from '../../src/template/index.js';

/** With CONVECT_FUZZ_SECONDS, each property runs for that long instead of a fixed number of times. */
const seconds = Number(process.env.CONVECT_FUZZ_SECONDS ?? 0);
const seed = Number(process.env.CONVECT_FUZZ_SEED ?? 20130523);

export const TIMEOUT = (seconds + 120) * 1000;

/** An input that outruns a stack's whole budget fails the property. */
export function fuzz(arbitrary, numRuns, check) {
  const property = fc.asyncProperty(arbitrary, async (input) => {
    const before = process.cpuUsage();
    await check(input);
    if (process.cpuUsage(before).user > limits.stackSeconds * 1e6) throw new Error('The input outran its budget.');
  });
  return fc.assert(
    property,
    seconds ? { seed, numRuns: 1e9, interruptAfterTimeLimit: seconds * 1000 } : { seed, numRuns },
  );
}

/** Text from a language's own pieces, some of them repeated many times, since random characters seldom parse. */
export function soupOf(pieces, maxLength = 20) {
  const times = fc.oneof({ arbitrary: fc.constant(1), weight: 30 }, fc.constantFrom(3, 40, 300, 5000));
  const piece = fc.oneof(
    { arbitrary: fc.constantFrom(...pieces), weight: 15 },
    fc.string({ unit: 'binary', maxLength: 3 }),
  );
  const repeated = fc.tuple(piece, times).map(([text, count]) => text.repeat(count));
  return fc.array(repeated, { maxLength, size: 'max' }).map((parts) => parts.join(''));
}
