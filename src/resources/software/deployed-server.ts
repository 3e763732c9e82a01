import { defineResource, prop } from '../../plugin/index.js';
import {
  abandonPolling,
  adoptPolling,
  agentSettings,
  copyToSwift,
  endPolling,
  polledMetadata,
  pollingProperties,
  preparePolling,
} from './polling.js';
import { checkOffered } from './transports.js';

const properties = {
  name: prop.string('Its name.').updatable(),
  metadata: prop.map('Has no effect.').updatable().deprecated("Use the resource's own metadata."),
  ...pollingProperties,
};

export const deployedServer = defineResource<typeof properties>({
  type: 'OS::Heat::DeployedServer',
  description: 'Stands for a machine that exists already, so that it can take software deployments.',
  properties,
  attributes: {
    name: {
      kind: 'string',
      description: 'Its name.',
      freshness: 'cached',
      fetch: async ({ properties, defaultName }) => properties.name || defaultName(),
    },
    os_collect_config: {
      kind: 'map',
      description: "The settings to give the machine's agent.",
      secret: true,
      compute: (state) => agentSettings(state),
    },
  },
  check: (context) => checkOffered(context, 'software_config_transport', context.properties.software_config_transport),
  async create(context) {
    await context.record({ physicalId: context.marker });
    await preparePolling(context);
    await copyToSwift(context, agentSettings(context));
  },
  handover: { asksHeat: [], adopt: (context) => adoptPolling(context, agentSettings), abandon: abandonPolling },
  update: preparePolling,
  delete: endPolling,
  addedMetadata: (context) => polledMetadata(context, agentSettings(context)),
  copyMetadata: (context) => copyToSwift(context, agentSettings(context)),
});
