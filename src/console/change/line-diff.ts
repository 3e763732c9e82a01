// Compares two texts line by line.

export interface Hunk {
  readonly kind: 'kept' | 'removed' | 'added';
  readonly lines: string[];
}

/** Past this many pairs of lines, all between the first and the last difference counts as changed. */
const MAX_PAIRS = 4_000_000;

/** Gives, for any two starting lines, the length of the longest sequence that the rests of both texts share. */
function sharedLengths(old: readonly string[], next: readonly string[]): (i: number, j: number) => number {
  if (old.length * next.length > MAX_PAIRS) return () => 0;
  const width = next.length + 1;
  const table = new Uint16Array((old.length + 1) * width);
  const at = (i: number, j: number): number => table[i * width + j] ?? 0;
  for (let i = old.length - 1; i >= 0; i--)
    for (let j = next.length - 1; j >= 0; j--)
      table[i * width + j] = old[i] === next[j] ? at(i + 1, j + 1) + 1 : Math.max(at(i + 1, j), at(i, j + 1));
  return at;
}

export function diffLines(before: readonly string[], after: readonly string[]): Hunk[] {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (head + tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [old, next] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  const shared = sharedLengths(old, next);

  const hunks: Hunk[] = [];
  function add(kind: Hunk['kind'], line = ''): void {
    if (hunks.at(-1)?.kind !== kind) hunks.push({ kind, lines: [] });
    hunks.at(-1)?.lines.push(line);
  }
  for (const line of after.slice(0, head)) add('kept', line);
  for (let [i, j] = [0, 0]; i < old.length || j < next.length; ) {
    if (old[i] === next[j]) {
      add('kept', old[i++]);
      j++;
    } else if (i < old.length && shared(i + 1, j) >= (j < next.length ? shared(i, j + 1) : 0)) add('removed', old[i++]);
    else add('added', next[j++]);
  }
  for (const line of after.slice(after.length - tail)) add('kept', line);
  return hunks;
}
