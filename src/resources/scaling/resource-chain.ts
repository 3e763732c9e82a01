import { defineResource, hasUnknown, prop, UNKNOWN } from '../../plugin/index.js';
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
  attributes: {
    refs: { kind: 'list', description: "The links' ids.", ofMembers: true },
    attributes: { kind: 'map', description: "From the links' numbers to the attribute named next.", ofMembers: true },
  },
  composite: {
    goal({ properties: { resources, concurrent }, values }) {
      if (hasUnknown([values.get('resources') ?? null, concurrent])) return UNKNOWN;
      const properties = values.get('resource_properties') ?? null;
      const links = resources.map(
        (type, index) =>
          [
            String(index),
            { type: String(type), properties, dependsOn: concurrent || index === 0 ? [] : [String(index - 1)] },
          ] as const,
      );
      return { members: new Map(links), definedBy: 'resources' };
    },
    attribute: ({ nested }, name, path) => groupAttribute(nested, name, path),
  },
});
