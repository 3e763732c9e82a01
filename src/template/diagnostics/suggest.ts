import { distance } from 'fastest-levenshtein';

/** Keeps the search cheap where thousands of names are wrong and thousands more could be meant. */
const MAX_CANDIDATES = 2000;
const MAX_NAME_LENGTH = 200;

/** "Did you mean …?" for the nearest candidate, if any is near. */
export function suggest(given: string, candidates: Iterable<string>): string | undefined {
  if (given.length > MAX_NAME_LENGTH) return undefined;
  const wanted = given.toLowerCase();
  let nearest: string | undefined;
  let limit = Math.max(2, Math.floor(given.length / 3)) + 1;
  let seen = 0;
  for (const candidate of candidates) {
    if (++seen > MAX_CANDIDATES) break;
    if (candidate === given || Math.abs(candidate.length - given.length) >= limit) continue;
    const edits = distance(wanted, candidate.toLowerCase());
    if (edits < limit && edits < Math.max(given.length, 2)) [nearest, limit] = [candidate, edits];
  }
  return nearest === undefined ? undefined : `Did you mean "${nearest}"?`;
}
