import {
  type CompositeState,
  defineMembers,
  defineResource,
  EACH_KEY,
  hasUnknown,
  type Infer,
  isMap,
  isUnknown,
  type MemberDefinition,
  prop,
  Secret,
  secret,
  selectPath,
  toPlain,
  UNKNOWN,
  unwrap,
  type Value,
  type ValueMap,
} from '../../plugin/index.js';
import { type Batching, batching, groupAttribute, inBatches, MAX_MEMBERS, unmade, withText } from '../heat/group.js';

const MAX_KEY_LENGTH = 255;

const properties = {
  resource_def: prop
    .object('What each member is.', {
      type: prop.string('Its type or template.').required(),
      properties: prop.map('The properties that all members share.'),
      metadata: prop.map('Its metadata.'),
    })
    .required()
    .updatable(),
  members: prop
    .map("From each member's key to its own properties, which win over the shared ones.")
    .required()
    .updatable(),
  key_var: prop
    .string("The text in the shared properties that stands for a member's key.")
    .default('%key%')
    .length({ min: 3 })
    .updatable(),
};
type State = CompositeState<Infer<typeof properties>>;

/** Each value of a secret map is secret. */
function entriesOf(value: Value): [string, Value][] {
  const map = unwrap(value);
  return isMap(map) ? Array.from(map, ([key, each]) => [key, value instanceof Secret ? secret(each) : each]) : [];
}

function faultOfMember(key: string, own: Value): string | undefined {
  if (key === '' || key.includes('/') || key.length > MAX_KEY_LENGTH)
    return `A member's key has 1 to ${MAX_KEY_LENGTH} characters, and no "/".`;
  const given = unwrap(own);
  return given === null || isMap(given) || isUnknown(given) ? undefined : 'A member must be a map of properties.';
}

function memberOf({ values, properties: { resource_def, key_var } }: State, key: string, own: Value): MemberDefinition {
  const part = (name: string): Value => withText(selectPath(values, ['resource_def', name]) ?? null, key_var, key);
  const layers: Value[] = [part('properties'), own];
  const merged: ValueMap = new Map(layers.flatMap(entriesOf));
  return {
    type: resource_def.type,
    properties: layers.map(unwrap).some(isUnknown) ? UNKNOWN : new Map([...merged].filter(([, each]) => each !== null)),
    metadata: part('metadata') ?? undefined,
  };
}

export const keyedGroup = defineResource({
  type: 'Convect::KeyedGroup',
  description:
    'Resources from one definition, each under a key of its own. Adding or dropping one leaves the others alone.',
  local: true,
  properties,
  passesOn: {
    maps: [
      ['resource_def', 'properties'],
      ['members', EACH_KEY],
    ],
    receiver: ['resource_def', 'type'],
    namedBy: 'type',
  },
  updatePolicy: {
    rolling_update: prop.object('Changes members in batches, in the order of their keys in the template.', batching),
    batch_create: prop.object('Creates the group in batches.', batching),
  },
  attributes: {
    refs: { kind: 'list', description: "The members' ids.", ofMembers: true },
    refs_map: { kind: 'map', description: "From the members' keys to their ids.", ofMembers: true },
    attributes: { kind: 'map', description: "From the members' keys to the attribute named next.", ofMembers: true },
  },
  check({ values, report }) {
    const members = entriesOf(values.get('members') ?? null);
    if (members.length > MAX_MEMBERS) return report.error('members', `A group holds at most ${MAX_MEMBERS} members.`);
    for (const [key, own] of members) {
      const fault = faultOfMember(key, own);
      if (fault) report.error(['members', key], fault);
    }
  },
  composite: {
    goal(state) {
      const { values } = state;
      const given = values.get('members') ?? null;
      const shape: Value[] = [selectPath(values, ['resource_def', 'type']) ?? UNKNOWN, values.get('key_var') ?? null];
      const members = entriesOf(given);
      if (hasUnknown(shape) || isUnknown(unwrap(given)) || members.length > MAX_MEMBERS) return UNKNOWN;
      return {
        members: defineMembers(state, members, ([key, own]) => [key, memberOf(state, key, own)]),
        definedBy: 'resource_def',
      };
    },
    async rollout(context, goal) {
      const { rolling_update, batch_create } = toPlain(context.updatePolicy) as Record<string, Batching | undefined>;
      const policy = context.isCreating ? batch_create : rolling_update;
      if (!policy) return;
      const outdated = context.isCreating ? [] : await context.outdated();
      // New members come first, so that they are in service while the others change.
      await inBatches(context, goal, [...new Set([...unmade(context, goal), ...outdated])], policy);
    },
    attribute: (state, name, path) => groupAttribute(state.nested, name, path),
  },
});
