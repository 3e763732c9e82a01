import { downtime, prop } from '../../plugin/index.js';
import { underDefaultName, withNameDrift } from '../shared/markings.js';
import { restResource } from '../shared/rest-resource.js';
import { checkDatastore, configurations, datastoreType, datastoreVersion } from './api.js';

export const configuration = restResource({
  type: 'OS::Trove::Configuration',
  description: 'Settings that database instances can share.',
  api: configurations,
  marking: underDefaultName,
  effects: { update: { values: downtime('Its instances get other settings, and may need a restart.') } },
  properties: {
    name: prop.string('Display name.').updatable(),
    description: prop.string('What it is for.').updatable(),
    datastore_type: datastoreType,
    datastore_version: datastoreVersion,
    values: prop.map("From the names of the database's settings to their values.").default({}).updatable(),
  },
  unsent: ['datastore_type', 'datastore_version'],
  check: checkDatastore,
  adjust(fields, { properties: { values, datastore_type: type, datastore_version: version } }, update) {
    // An update replaces all values, also if it names none.
    return update ? { ...fields, values } : { ...fields, datastore: type && { type, version } };
  },
  setters: {
    async name(context, item) {
      const { name, values } = context.properties;
      await item.change(context, { name: name || context.defaultName(), values });
    },
  },
  drift: withNameDrift,
});
