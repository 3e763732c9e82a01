import { attr, type Cloud, dataLoss, downtime, prop } from '../../plugin/index.js';
import { securityGroups } from '../neutron/api.js';
import { whenOff } from '../shared/effects.js';
import { isWholeIn, RestItem } from '../shared/rest-item.js';
import { projects } from './api.js';
import { description, domain, enabled, keystoneResource, name } from './keystone-resource.js';

/** Neutron gives each project one unasked, and keeps it when the project goes. */
async function deleteDefaultSecurityGroup(cloud: Cloud, project_id: string): Promise<void> {
  const { service, collection } = securityGroups;
  if (!(await cloud.hasService(service))) return;
  const query = { project_id, name: 'default' };
  for (const { id } of await cloud.service(service).list(collection.path, collection.items, { query }))
    await new RestItem(securityGroups, cloud, String(id)).discard();
}

export const project = keystoneResource({
  type: 'OS::Keystone::Project',
  description: "An owner of the cloud's resources.",
  api: projects,
  isWhole: isWholeIn(projects),
  effects: {
    delete: dataLoss('Its id is lost, and with it all access to what it owns in the cloud.'),
    update: { enabled: whenOff(downtime('Nobody can log in to it.')) },
  },
  properties: {
    name,
    domain: domain.default('default').updatable(),
    description: description.default(''),
    enabled,
    parent: prop.idOf('keystone.project', 'The project above it.').sentAs('parent_id'),
    tags: prop.list('Tags.').default([]).updatable(),
  },
  attributes: {
    ...attr.stable({
      parent_id: ['string', 'The project or domain above it.'],
      domain_id: ['string', 'Its domain.'],
      is_domain: ['boolean', 'Whether it acts as a domain.'],
    }),
    ...attr.cached({ name: ['string', 'Its name.'], enabled: ['boolean', 'Whether it can be used.'] }),
  },
  async delete(context) {
    if (context.physicalId === undefined) return;
    // The project goes first, so that a refusal leaves it whole.
    await new RestItem(projects, context.cloud, context.physicalId).delete(context);
    await deleteDefaultSecurityGroup(context.cloud, context.physicalId);
  },
});
