import { unlessGone } from '../../plugin/index.js';
import { RestItem } from '../shared/rest-item.js';
import { domains } from './api.js';
import { description, enabled, keystoneResource, name } from './keystone-resource.js';

export const domain = keystoneResource({
  type: 'OS::Keystone::Domain',
  description: 'A name space for projects, users and groups.',
  api: domains,
  properties: { name, description, enabled },
  async delete(context) {
    if (context.physicalId === undefined) return;
    const item = new RestItem(domains, context.cloud, context.physicalId);
    // Keystone deletes only a domain that is disabled.
    if (await unlessGone(item.change(context, { enabled: false }))) await item.delete(context);
  },
});
