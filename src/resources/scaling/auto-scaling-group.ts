import {
  defineResource,
  type Infer,
  innerAttribute,
  isInnerAttribute,
  isUnknown,
  prop,
  selectPath,
  UNKNOWN,
  unwrap,
  type Value,
} from '../../plugin/index.js';
import { batching, byMember, groupAttribute, inService, minInService } from '../heat/group.js';
import { memberWebhook, tellOfMembers } from './member-webhook.js';
import { capacityFault, scalingGroup } from './scaling-group.js';

const properties = {
  resource: prop.map('What each member is: its type, properties and metadata.').required().updatable(),
  min_size: prop.integer('The fewest members.').required().range({ min: 0 }).updatable(),
  max_size: prop.integer('The most members.').required().range({ min: 0 }).updatable(),
  desired_capacity: prop.integer('The size to start at, and to go to whenever this changes.').updatable(),
  cooldown: prop.integer('Seconds after an adjustment in which signals do nothing.').updatable(),
  rolling_updates: prop
    .object('How a change to the members is spread.', { min_in_service: minInService, ...batching })
    .default({ min_in_service: 0, max_batch_size: 1, pause_time: 0 })
    .updatable(),
  webhook: memberWebhook,
};

const MEMBER_KEYS = ['type', 'properties', 'metadata', 'description'];

export const autoScalingGroup = defineResource({
  type: 'OS::Heat::AutoScalingGroup',
  description: 'A group of any type or template, which scaling policies grow and shrink.',
  properties,
  passesOn: { maps: [['resource', 'properties']], receiver: ['resource', 'type'], namedBy: 'type' },
  attributes: {
    current_size: { kind: 'integer', description: 'How many members it has.', ofMembers: true },
    outputs: { kind: 'map', description: "From the members' names to the attribute named next.", ofMembers: true },
    outputs_list: { kind: 'list', description: 'The attribute named next, of each member.', ofMembers: true },
    refs: { kind: 'list', description: "The members' ids.", ofMembers: true },
    refs_map: { kind: 'map', description: "From the members' names to their ids.", ofMembers: true },
  },
  check({ properties: { min_size: min, max_size: max, desired_capacity: desired, resource }, report }) {
    const fault = capacityFault({ min, max, desired });
    if (fault) report.error('min_size', fault);
    if (isUnknown(resource)) return;
    if (typeof resource.type !== 'string' && !isUnknown(resource.type))
      report.error('resource', 'The members need a "type".');
    for (const key of Object.keys(resource).filter((each) => !MEMBER_KEYS.includes(each))) {
      report.warning(
        ['resource', key],
        `"${key}" has no effect on a member of a group.`,
        `Use ${MEMBER_KEYS.join(', ')}.`,
      );
    }
  },
  ...scalingGroup<Infer<typeof properties>>({
    definedBy: 'resource',
    capacity: ({ min_size, max_size, desired_capacity, cooldown }) => ({
      min: min_size,
      max: max_size,
      desired: desired_capacity,
      cooldown,
    }),
    member({ values }) {
      const part = (name: string): Value => selectPath(values, ['resource', name]) ?? null;
      const type = unwrap(part('type'));
      return typeof type === 'string'
        ? { type, properties: part('properties'), metadata: part('metadata') ?? undefined }
        : UNKNOWN;
    },
    rolling: ({ properties: { rolling_updates } }) => rolling_updates,
    announce: (context) => tellOfMembers(context, context.properties.webhook),
    hasAttribute: isInnerAttribute,
    attribute({ nested: all }, name, path) {
      const nested = inService(all);
      if (name === 'current_size') return all.members().length;
      if (name.startsWith('refs')) return groupAttribute(nested, name, path);
      if (isInnerAttribute(name)) {
        // Here the number counts the members, and is not a name.
        const byPosition = name.replace(
          /(?<=^resource\.)\d+/,
          (index) => nested.members()[Number(index)]?.name ?? `number ${index}`,
        );
        return innerAttribute(nested, byPosition, path);
      }
      const [attribute, ...rest] = path;
      if (typeof attribute !== 'string')
        throw new Error(`"${name}" must be followed by the name of an attribute of the members.`);
      const outputs = byMember(nested, (member) => nested.attribute(member, attribute, rest));
      return name === 'outputs' ? outputs : [...outputs.values()];
    },
  }),
});
