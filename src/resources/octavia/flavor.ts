import { attr, prop } from '../../plugin/index.js';
import { rename, underDefaultName, withNameDrift } from '../shared/markings.js';
import { restResource } from '../shared/rest-resource.js';
import { flavorProfiles, flavors } from './api.js';
import { description, name } from './octavia-resource.js';

export const enabled = prop.boolean('Whether new load balancers may use it.').default(true).updatable();
export const providerName = prop.string('The driver that the settings are for.').updatable();
export const providerData = prop
  .string("The driver's settings, as JSON.")
  .required()
  .constraint('json_string')
  .updatable();

export const flavorProfile = restResource({
  type: 'OS::Octavia::FlavorProfile',
  description: "A driver's settings for a load balancer flavor.",
  api: flavorProfiles,
  marking: underDefaultName,
  properties: { name, flavor_data: providerData, provider_name: providerName },
  setters: { name: rename() },
  drift: withNameDrift,
});

export const flavor = restResource({
  type: 'OS::Octavia::Flavor',
  description: 'A kind of load balancer that users may ask for.',
  api: flavors,
  foundByName: true,
  properties: {
    description: description.default(''),
    enabled,
    name,
    flavor_profile: prop.idOf('octavia.flavorprofile', 'Its settings.').required().sentAs('flavor_profile_id'),
  },
  attributes: attr.stable({ flavor_profile_id: ['string', 'Its profile.'] }),
  claims: ({ properties }) => (properties.name ? [`load balancer flavor ${properties.name}`] : []),
});
