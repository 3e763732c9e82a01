import { attr, type Infer, prop, type ReadContext } from '../../plugin/index.js';
import { fieldsOf } from '../shared/fields.js';
import { byUniqueKey } from '../shared/identity.js';
import { rename, underDefaultName, withNameDrift } from '../shared/markings.js';
import { RestItem, wrap } from '../shared/rest-item.js';
import { restResource } from '../shared/rest-resource.js';
import { SERVICE, zoneProfiles, zones } from './api.js';
import { enabled, providerData, providerName } from './flavor.js';
import { description, name } from './octavia-resource.js';

export const availabilityZoneProfile = restResource({
  type: 'OS::Octavia::AvailabilityZoneProfile',
  description: "A driver's settings for an availability zone of load balancers.",
  api: zoneProfiles,
  marking: underDefaultName,
  properties: { name, availability_zone_data: providerData, provider_name: providerName },
  setters: { name: rename() },
  drift: withNameDrift,
});

const properties = {
  description: description.default(''),
  enabled,
  name,
  availability_zone_profile: prop
    .idOf('octavia.availabilityzoneprofile', 'Its settings.')
    .required()
    .sentAs('availability_zone_profile_id'),
};

type Properties = Infer<typeof properties>;

const nameOf = (context: ReadContext<Properties>): string => context.properties.name || context.defaultName();

export const availabilityZone = restResource({
  type: 'OS::Octavia::AvailabilityZone',
  description: 'A place where users may put load balancers.',
  api: zones,
  properties,
  attributes: attr.stable({ availability_zone_profile_id: ['string', 'Its profile.'] }),
  // The name is its id.
  replaceOn: (_next, { changed }) => (changed.has('name') ? ['name'] : []),
  claims: ({ properties: given }) => (given.name ? [`load balancer zone ${given.name}`] : []),
  ...byUniqueKey<Properties>({
    describe: (given) => `The ${zones.noun} "${given.name}"`,
    look: async (context) => (await new RestItem(zones, context.cloud, nameOf(context)).read()) && nameOf(context),
    async send(context) {
      const fields = { ...fieldsOf(properties, context.properties), name: nameOf(context) };
      await context.cloud.service(SERVICE).post(zones.collection.path, wrap(zones.collection, fields));
      return nameOf(context);
    },
  }),
});
