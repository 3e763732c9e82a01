import {
  type CompositeState,
  defineMembers,
  defineResource,
  hasUnknown,
  type Infer,
  isMap,
  isUnknown,
  type MemberDefinition,
  type MembersGoal,
  prop,
  Secret,
  secret,
  selectPath,
  toPlain,
  UNKNOWN,
  unwrap,
  type Value,
} from '../../plugin/index.js';
import {
  type Batching,
  batching,
  groupAttribute,
  inBatches,
  MAX_MEMBERS,
  minInService,
  spareCount,
  unmade,
  withText,
} from './group.js';

const properties = {
  count: prop.integer('How many members.').default(1).range({ min: 0 }).updatable(),
  index_var: prop
    .string("The text in a member's properties that stands for its index.")
    .default('%index%')
    .length({ min: 3 }),
  resource_def: prop
    .object('What each member is.', {
      type: prop.string('Its type or template.').required(),
      properties: prop.map('Its properties.'),
      metadata: prop.map('Its metadata.'),
    })
    .required()
    .updatable(),
  removal_policies: prop
    .list(
      'Members to remove.',
      prop.object('A policy.', { resource_list: prop.list('Their names or ids.').default([]) }),
    )
    .default([])
    .updatable(),
  removal_policies_mode: prop
    .string('Whether removed names stay out of use (append), or only while they are listed (update).')
    .default('append')
    .oneOf('append', 'update')
    .updatable(),
};
type State = CompositeState<Infer<typeof properties>>;

function membersNamed(state: State, names: Iterable<string>): Map<string, MemberDefinition> {
  const { values } = state;
  const { resource_def, index_var } = state.properties;
  const part = (name: string): Value => selectPath(values, ['resource_def', name]) ?? null;
  const written = unwrap(part('properties'));
  // As in Heat, a null property counts as one that is not given.
  const kept = isMap(written) ? new Map([...written].filter(([, value]) => value !== null)) : written;
  const given = part('properties') instanceof Secret ? secret(kept) : kept;
  const metadata = part('metadata') ?? undefined;
  return defineMembers(state, names, (name) => [
    name,
    { type: resource_def.type, properties: withText(given, index_var, name), metadata },
  ]);
}

/** Lazy, since a large group's goal is asked for again after each slice of its members. */
function* freeNames(count: number, taken: { has(name: string): boolean }): Generator<string> {
  for (let index = 0, left = count; left > 0; index++) {
    if (taken.has(String(index))) continue;
    left--;
    yield String(index);
  }
}

const removedSoFar = ({ data }: State): string[] => (data.removed as string[] | undefined) ?? [];

function removedNames(state: State): string[] {
  const {
    nested,
    physicalId,
    properties: { removal_policies, removal_policies_mode },
  } = state;
  const before = removedSoFar(state);
  const listed = new Set(removal_policies.flatMap(({ resource_list }) => resource_list.map(String)));
  const removed = new Set(removal_policies_mode === 'append' ? before : before.filter((name) => listed.has(name)));
  for (const name of physicalId === undefined ? listed : []) removed.add(name);
  for (const { name } of listed.size > 0 ? nested.members() : []) {
    if (listed.has(name) || listed.has(String(unwrap(nested.reference(name))))) removed.add(name);
  }
  return [...removed].sort();
}

function spares(state: State, goal: MembersGoal, outdated: readonly string[]): Map<string, MemberDefinition> {
  const { rolling_update } = toPlain(state.updatePolicy) as Record<string, Batching | undefined>;
  const count = spareCount(state.nested, goal, outdated, rolling_update);
  if (count === 0) return new Map();
  return membersNamed(state, freeNames(count, new Set([...goal.members.keys(), ...removedSoFar(state)])));
}

export const resourceGroup = defineResource({
  type: 'OS::Heat::ResourceGroup',
  description: 'Any number of resources from one definition, as a nested stack.',
  local: true,
  properties,
  passesOn: { maps: [['resource_def', 'properties']], receiver: ['resource_def', 'type'], namedBy: 'type' },
  updatePolicy: {
    rolling_update: prop.object('Changes members in batches.', {
      ...batching,
      min_in_service: minInService,
    }),
    batch_create: prop.object('Creates the group in batches.', batching),
  },
  attributes: {
    refs: { kind: 'list', description: "The members' ids.", ofMembers: true },
    refs_map: { kind: 'map', description: "From the members' names to their ids.", ofMembers: true },
    attributes: { kind: 'map', description: "From the members' names to the attribute named next.", ofMembers: true },
    removed_rsrc_list: {
      kind: 'list',
      description: 'The names that removal policies have put out of use.',
      ofMembers: true,
    },
  },
  check({ properties: { count }, report }) {
    if (!isUnknown(count) && count > MAX_MEMBERS)
      report.error('count', `A group holds at most ${MAX_MEMBERS} members.`);
  },
  handover: {
    asksHeat: ['removed_rsrc_list'],
    adopt({ inherited: { data, attributes, members }, properties: { removal_policies }, keep }) {
      // Heat's document lacks the list. The gaps among the members show the names that matter.
      const highest = members.reduce((most, name) => Math.max(most, Number(name) || 0), 0);
      const gaps = freeNames(Math.min(highest + 1, MAX_MEMBERS) - members.length, new Set(members));
      const listed = removal_policies.flatMap(({ resource_list }) => resource_list.map(String));
      const told = [data.name_blacklist?.split(',') ?? attributes.removed_rsrc_list ?? listed].flat().map(String);
      const names = new Set([...gaps, ...told.filter((name) => /^\d+$/.test(name) && !members.includes(name))]);
      if (names.size > 0) keep({ removed: [...names].sort() });
    },
    abandon: ({ data }) => ({ name_blacklist: (data.removed as string[] | undefined)?.join() }),
  },
  composite: {
    goal(state) {
      const {
        values,
        properties: { count },
      } = state;
      if (hasUnknown([selectPath(values, ['resource_def', 'type']) ?? UNKNOWN, values.get('index_var') ?? null]))
        return UNKNOWN;
      const shape = ['count', 'removal_policies', 'removal_policies_mode'].map((name) => values.get(name) ?? null);
      if (hasUnknown(shape) || count > MAX_MEMBERS)
        return { members: membersNamed(state, ['0']), definedBy: 'resource_def', tentative: true };
      const removed = removedNames(state);
      const data = removed.length + removedSoFar(state).length > 0 ? { removed } : undefined;
      return { members: membersNamed(state, freeNames(count, new Set(removed))), definedBy: 'resource_def', data };
    },
    async rollout(context, goal) {
      const { rolling_update, batch_create } = toPlain(context.updatePolicy) as Record<string, Batching | undefined>;
      if (!rolling_update && !batch_create) return;
      const missing = unmade(context, goal);
      if (context.isCreating) return batch_create && inBatches(context, goal, missing, batch_create);
      const outdated = rolling_update ? await context.outdated() : [];
      if (!rolling_update || outdated.length === 0) return;
      const names = [...new Set([...missing, ...outdated.reverse()])];
      await inBatches(context, goal, names, rolling_update, spares(context, goal, outdated));
    },
    spares,
    attribute: (state, name, path) =>
      name === 'removed_rsrc_list'
        ? (selectPath(removedSoFar(state), path) ?? null)
        : groupAttribute(state.nested, name, path),
  },
});
