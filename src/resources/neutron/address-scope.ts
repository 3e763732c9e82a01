import { prop } from '../../plugin/index.js';
import { rename, underDefaultName } from '../shared/markings.js';
import { driftedFields } from '../shared/observed.js';
import { addressScopes } from './api.js';
import { name, neutronResource } from './neutron-resource.js';

export const addressScope = neutronResource({
  type: 'OS::Neutron::AddressScope',
  description: 'A space in which the addresses of subnet pools do not overlap.',
  api: addressScopes,
  listed: { kind: 'address_scope' },
  properties: {
    name,
    shared: prop.boolean('Whether all projects may use it. This cannot be taken back.').default(false).updatable(),
    tenant_id: prop.idOf('keystone.project', 'The project that owns it.'),
    ip_version: prop.integer('The version of IP.').default(4).oneOf(4, 6),
  },
  marking: underDefaultName,
  setters: { name: rename() },
  drift: (found, { properties }, scope) => ({ ...found, ...driftedFields({ name }, properties, scope, () => true) }),
});
