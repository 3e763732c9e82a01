// The order among stacks that read each other's outputs.
import { type Catalog, type ParsedGoal, Refusal, validate } from '../engine/index.js';
import { selectPath, unwrap } from '../template/index.js';

/** As far as that is known with no cloud. */
export async function stacksReadBy(catalog: Catalog, parsedGoal: ParsedGoal, name: string): Promise<string[]> {
  const names = new Set<string>();
  for (const { item } of (await validate(catalog, parsedGoal, name)).items()) {
    const [kind, read] = [['kind'], ['filters', 'name']].map((path) => unwrap(selectPath(item.values, path) ?? null));
    if (item.resolvedType === 'Convect::Lookup' && kind === 'stack' && typeof read === 'string') names.add(read);
  }
  return [...names];
}

/** Each stack after those that it reads, and otherwise in the given order. */
export function inReadingOrder(reads: ReadonlyMap<string, readonly string[]>): string[] {
  const ordered = new Set<string>();
  function add(name: string, readers: readonly string[]): void {
    if (ordered.has(name) || !reads.has(name)) return;
    if (readers.includes(name)) {
      const circle = [...readers.slice(readers.indexOf(name)), name].join(' → ');
      throw new Refusal('invalid', `These stacks read each other in a circle: ${circle}.`);
    }
    for (const read of reads.get(name) ?? []) add(read, [...readers, name]);
    ordered.add(name);
  }
  for (const name of reads.keys()) add(name, []);
  return [...ordered];
}
