import { dataLoss, downtime, unlessGone } from '../../plugin/index.js';
import { whenOff } from '../shared/effects.js';
import { idOf } from '../shared/identity.js';
import { isWholeIn, RestItem } from '../shared/rest-item.js';
import { domains, groups, projects, users } from './api.js';
import { description, enabled, keystoneResource, name } from './keystone-resource.js';

export const domain = keystoneResource({
  type: 'OS::Keystone::Domain',
  description: 'A name space for projects, users and groups.',
  api: domains,
  isWhole: isWholeIn(domains),
  effects: { update: { enabled: whenOff(downtime('Its users cannot log in, and its projects cannot be used.')) } },
  properties: { name, description, enabled },
  async deleteEffect({ cloud, physicalId: domain_id }) {
    const held = (domain_id === undefined ? [] : [projects, users, groups]).map(
      async ({ service, collection, noun }) => {
        const listed = await cloud.service(service).list(collection.path, collection.items, { query: { domain_id } });
        return listed.map(({ id }) => ({ noun, physicalId: String(id) }));
      },
    );
    return dataLoss('All its projects, users and groups are deleted.', (await Promise.all(held)).flat());
  },
  async delete(context) {
    if (context.physicalId === undefined) return;
    const item = new RestItem(domains, context.cloud, context.physicalId);
    // Keystone deletes only a domain that is disabled.
    if (await unlessGone(item.change(context, { enabled: false }))) await item.delete(context);
  },
  async reclaim(context) {
    await new RestItem(domains, context.cloud, idOf(context)).change(context, { enabled: context.properties.enabled });
  },
});
