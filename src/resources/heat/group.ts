// What all kinds of group share: reading members' attributes, and changing members in batches.
import {
  innerAttribute,
  isInnerAttribute,
  type MemberDefinition,
  type MembersGoal,
  mapMembers,
  type NestedStack,
  prop,
  type RolloutContext,
  Secret,
  secret,
  selectPath,
  type Value,
} from '../../plugin/index.js';

/** @limit Stacks: Members of a group */
export const MAX_MEMBERS = 100_000;

/** The nested stack without the members that have failed. */
export function inService(nested: NestedStack): NestedStack {
  const members = nested.members().filter(({ failed }) => !failed);
  return Object.create(nested, { members: { value: () => members } });
}

/** From each member's name to what `read` gives for it. */
export function byMember(nested: NestedStack, read: (member: string) => Value): Map<string, Value> {
  return new Map(nested.members().map(({ name }) => [name, read(name)]));
}

/** `refs`, `refs_map`, `attributes`, `resource.N` and `resource.N.ATTRIBUTE`; any other name is asked of every member. */
export function groupAttribute(nested: NestedStack, name: string, path: readonly Value[]): Value {
  const reference = (member: string): Value => nested.reference(member);
  const [first, ...rest] = path;
  if (name === 'refs') {
    // Picking first keeps it linear when each of many resources reads one entry.
    const member = typeof first === 'number' ? nested.members().at(first) : undefined;
    return (
      (member
        ? selectPath(reference(member.name), rest)
        : selectPath([...byMember(nested, reference).values()], path)) ?? null
    );
  }
  if (name === 'refs_map') return selectPath(byMember(nested, reference), path) ?? null;
  if (name === 'attributes') {
    if (typeof first !== 'string')
      throw new Error('"attributes" must be followed by the name of an attribute of the members.');
    return byMember(nested, (member) => nested.attribute(member, first, rest));
  }
  if (isInnerAttribute(name)) return innerAttribute(nested, name, path);
  return nested.members().map((member) => nested.attribute(member.name, name, path));
}

/** Puts `text` in place of `variable`, at any depth. */
export function withText(value: Value, variable: string, text: string): Value {
  if (typeof value === 'string') return value.replaceAll(variable, () => text);
  if (value instanceof Secret) return secret(withText(value.value, variable, text));
  return mapMembers(value, (member) => withText(member, variable, text));
}

/** The members of the goal that are still to be made, or have failed. */
export function unmade({ nested }: RolloutContext<unknown>, goal: MembersGoal): string[] {
  const made = new Set(nested.members().flatMap(({ name, physicalId, failed }) => (physicalId && !failed ? name : [])));
  return [...goal.members.keys()].filter((name) => !made.has(name));
}

export const batching = {
  max_batch_size: prop.integer('The most members at once.').default(1).range({ min: 1 }),
  pause_time: prop.number('Seconds between batches.').default(0).range({ min: 0 }),
};

export const minInService = prop
  .integer('The fewest members that stay untouched at any time.')
  .default(0)
  .range({ min: 0 });

export interface Batching {
  readonly max_batch_size: number;
  readonly pause_time: number;
  readonly min_in_service?: number;
}

/** How many more members must stand in for `min_in_service` to stay untouched while the outdated ones change. */
export function spareCount(
  nested: NestedStack,
  goal: MembersGoal,
  outdated: readonly string[],
  policy: Batching | undefined,
): number {
  const { max_batch_size, min_in_service } = policy ?? {};
  // In a plan these may not be known.
  if (typeof max_batch_size !== 'number' || typeof min_in_service !== 'number' || min_in_service === 0) return 0;
  const existing = new Set(nested.members().flatMap(({ name, physicalId }) => (physicalId ? name : [])));
  const size = Math.min(max_batch_size, outdated.filter((name) => existing.has(name)).length);
  const wanted = Math.min(min_in_service, goal.members.size, existing.size);
  const inService = [...goal.members.keys()].filter((name) => existing.has(name)).length;
  return size > 0 ? Math.max(0, wanted - (inService - size)) : 0;
}

/** Converges the named members of the goal a batch at a time. The `spares` come first, and stand in until the end. */
export async function inBatches(
  context: RolloutContext<unknown>,
  goal: MembersGoal,
  names: readonly string[],
  { max_batch_size, pause_time }: Batching,
  spares?: ReadonlyMap<string, MemberDefinition>,
): Promise<void> {
  if (spares?.size) await context.converge(spares);
  for (let start = 0; start < names.length; start += max_batch_size) {
    if (start > 0) await context.sleep(pause_time * 1000);
    const batch = names.slice(start, start + max_batch_size);
    await context.converge(new Map(batch.map((name) => [name, goal.members.get(name) as MemberDefinition])));
  }
}
