import { defineMembers, defineResource, hasUnknown, prop, UNKNOWN } from '../../plugin/index.js';
import { groupAttribute } from '../heat/group.js';

export const resourceChain = defineResource({
  type: 'OS::Heat::ResourceChain',
  description: 'Resources of several types with the same properties, made one after another, as a nested stack.',
  local: true,
  properties: {
    resources: prop.list('Their types or templates, in order.').required().updatable(),
    concurrent: prop.boolean('Makes them all at once.').default(false),
    resource_properties: prop.map('The properties of each.'),
  },
  passesOn: { maps: [['resource_properties']], receiver: ['resources'], namedBy: 'type' },
  attributes: {
    refs: { kind: 'list', description: "The links' ids.", ofMembers: true },
    attributes: { kind: 'map', description: "From the links' numbers to the attribute named next.", ofMembers: true },
  },
  composite: {
    goal(state) {
      const { values } = state;
      const { resources, concurrent } = state.properties;
      if (hasUnknown([values.get('resources') ?? null, concurrent])) return UNKNOWN;
      const properties = values.get('resource_properties') ?? null;
      const members = defineMembers(state, resources.entries(), ([index, type]) => [
        String(index),
        { type: String(type), properties, dependsOn: concurrent || index === 0 ? [] : [String(index - 1)] },
      ]);
      return { members, definedBy: 'resources' };
    },
    attribute: ({ nested }, name, path) => groupAttribute(nested, name, path),
  },
});
