// What every kind of scaling group does, whatever its properties are called.
import {
  type CompositeState,
  defineMembers,
  type Handlers,
  isUnknown,
  isUrlOfFile,
  type Member,
  type MemberDefinition,
  type MembersGoal,
  type Planned,
  type ResourceState,
  type RolloutContext,
  UNKNOWN,
  type Unknown,
  type Value,
} from '../../plugin/index.js';
import { type Batching, inBatches, MAX_MEMBERS, spareCount } from '../heat/group.js';
import { type Adjustment, adjust, type Capacity, sizeOf } from './capacity.js';

export interface GroupKind<P> {
  /** The property that defines the members. */
  readonly definedBy: string;
  /** In a plan, its members may be UNKNOWN. */
  capacity(properties: P): Capacity;
  member(state: CompositeState<P>): MemberDefinition | Unknown;
  /** Without this, the members that exist keep their definitions. */
  rolling(state: CompositeState<P>): Batching | undefined;
  announce?(context: RolloutContext<P>): Promise<void>;
  reference?(state: CompositeState<P>): Value;
  hasAttribute(name: string): boolean;
  attribute(state: CompositeState<P>, name: string, path: readonly Value[]): Value;
}

/** Members are numbered as they are made, and a number is never used again. */
function nextNames({ data }: ResourceState<unknown>, members: readonly Member[], count: number): string[] {
  const last = members.reduce(
    (highest, { name }) => Math.max(highest, Number(name) || 0),
    Number(data.lastNumber ?? 0),
  );
  return Array.from({ length: count }, (_, index) => String(last + 1 + index));
}

/** A rolling update's spare members are not the group's own. */
const isOwn = (name: string): boolean => !name.startsWith('spare-');

/** A member keeps its definition, but for the name of its template where that has only lost its URL. */
const kept = (earlier: MemberDefinition | undefined, next: MemberDefinition): MemberDefinition =>
  earlier && isUrlOfFile(earlier.type, next.type) ? { ...earlier, type: next.type } : (earlier ?? next);

/** Failed members go first, and then the oldest. */
function survivors(members: readonly Member[], size: number): string[] {
  const byAge = members.toSorted((a, b) => Number(b.failed) - Number(a.failed) || a.createdAt - b.createdAt);
  const leaving = new Set(byAge.slice(0, Math.max(0, members.length - size)));
  return members.filter((member) => !leaving.has(member)).map(({ name }) => name);
}

/** Why these bounds are impossible, if they are. */
export function capacityFault({
  min,
  max,
  desired,
}: { readonly [K in keyof Capacity]: Planned<Capacity[K]> }): string | undefined {
  if (isUnknown(min) || isUnknown(max)) return undefined;
  if (min < 0) return 'The size cannot be negative.';
  if (min > max) return 'The smallest size is above the largest.';
  if (max > MAX_MEMBERS) return `A group holds at most ${MAX_MEMBERS} members.`;
  return typeof desired === 'number' && (desired < min || desired > max)
    ? 'The desired size is outside the bounds.'
    : undefined;
}

export function scalingGroup<P>(
  kind: GroupKind<P>,
): Pick<Handlers<P>, 'composite' | 'hear' | 'handover'> & { local: true } {
  const { definedBy, announce, reference, hasAttribute, attribute } = kind;
  const membersOf = (names: readonly string[], definition: MemberDefinition): Map<string, MemberDefinition> =>
    new Map(names.map((name) => [name, definition]));
  const ownMembers = ({ nested }: CompositeState<P>): Member[] => nested.members().filter(({ name }) => isOwn(name));

  function spares(
    state: CompositeState<P>,
    goal: MembersGoal,
    outdated: readonly string[],
  ): Map<string, MemberDefinition> {
    const [definition] = goal.members.values();
    const length = spareCount(state.nested, goal, outdated, kind.rolling(state));
    const names = Array.from({ length }, (_, index) => `spare-${index + 1}`);
    return definition ? membersOf(names, definition) : new Map();
  }

  return {
    local: true,
    hear: (context, message) => adjust(context, kind.capacity(context.properties), message as Adjustment),
    handover: {
      adopt({ inherited: { members }, properties, keep }) {
        keep({ size: members.filter(isOwn).length, desired: kind.capacity(properties).desired });
      },
    },
    composite: {
      announce,
      reference,
      hasAttribute,
      attribute,
      spares,
      goal(state) {
        const capacity = kind.capacity(state.properties);
        const isRolling = kind.rolling(state) !== undefined;
        const definition = kind.member(state);
        if (isUnknown(definition)) return UNKNOWN;
        const { min, max, desired } = capacity;
        if ([min, max, desired].some(isUnknown) || capacityFault(capacity))
          return { members: membersOf(['1'], definition), definedBy, tentative: true };
        const [size, members] = [sizeOf(capacity, state.data), ownMembers(state)];
        const added = nextNames(state, members, Math.max(0, size - members.length));
        const data = { size, desired, ...(added.length > 0 && { lastNumber: Number(added.at(-1)) }) };
        const wanted = defineMembers(state, [...survivors(members, size), ...added], (name) => [name, definition]);
        const earlier = isRolling ? undefined : state.definitions;
        for (const { name, failed, physicalId } of members)
          if (wanted.has(name) && physicalId && !failed) wanted.set(name, kept(earlier?.get(name), definition));
        return { members: wanted, definedBy, data };
      },
      async rollout(context, goal) {
        const policy = context.isCreating ? undefined : kind.rolling(context);
        if (!policy || goal.members.size === 0) return;
        const outdated = await context.outdated();
        await inBatches(context, goal, outdated, policy, spares(context, goal, outdated));
      },
    },
  };
}
