import { defineResource, type Infer, markedLike, prop } from '../../plugin/index.js';
import { configProperties, storedConfig } from '../heat/software-config.js';
import { mapsIn } from '../shared/checks.js';

const structuredProperties = {
  ...configProperties,
  config: prop.map('The config. A structured deployment fills in each {get_input: NAME}.'),
};

export const structuredConfig = defineResource({
  type: 'OS::Heat::StructuredConfig',
  description: 'A software config that is a map, not text. Any change replaces it.',
  properties: structuredProperties,
  ...storedConfig<Infer<typeof structuredProperties>>(({ properties }) => ({
    ...properties,
    config: properties.config ?? {},
  })),
});

export const COMPONENT = 'component';

const { group: _, ...shared } = configProperties;
const componentProperties = {
  configs: prop
    .list(
      'What to apply, by action.',
      prop.object('One config.', {
        actions: prop.list('When it runs.', prop.string('An action.')).default(['CREATE', 'UPDATE']).length({ min: 1 }),
        config: prop.string('The script or manifest.'),
        tool: prop.string('The hook that applies it.').required(),
      }),
    )
    .required()
    .length({ min: 1 }),
  ...shared,
};

export const softwareComponent = defineResource({
  type: 'OS::Heat::SoftwareComponent',
  description: "Software with a config for each action of its life. They take the place of a deployment's own actions.",
  properties: componentProperties,
  ...storedConfig<Infer<typeof componentProperties>>(({ properties: { configs, ...rest } }) => ({
    ...rest,
    group: COMPONENT,
    config: { configs: configs.map((each) => ({ ...each, config: each.config ?? null })) },
  })),
  attributes: {
    ...storedConfig(() => ({})).attributes,
    configs: {
      kind: 'list',
      description: 'The stored configs.',
      compute: ({ values, properties }) => markedLike(values, properties.configs),
    },
  },
  check({ properties, report }) {
    const actions = mapsIn(properties.configs).flatMap((each) =>
      Array.isArray(each.actions) ? [...new Set(each.actions)] : [],
    );
    const repeated = actions.find((action, index) => typeof action === 'string' && actions.indexOf(action) < index);
    if (repeated) report.error('configs', `More than one config is for the action ${String(repeated)}.`);
  },
});
