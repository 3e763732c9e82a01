import { prop } from '../../plugin/index.js';
import { isSet } from '../shared/checks.js';
import { lookedUp } from '../shared/inventory.js';
import { extraSpecs, setExtraSpecs, syncMembers } from '../shared/members.js';
import { driftedMap, metadataText } from '../shared/metadata.js';
import { sameSet } from '../shared/observed.js';
import { RestItem } from '../shared/rest-item.js';
import { uniqueResource } from '../shared/unique-resource.js';
import { volumeTypes } from './api.js';

const SPECS = 'extra_specs';

async function usersOf({ service, path }: RestItem): Promise<string[]> {
  const listed = await service.list(`${path}/os-volume-type-access`, 'volume_type_access');
  return listed.map(({ project_id }) => String(project_id));
}

export const volumeType = uniqueResource({
  type: 'OS::Cinder::VolumeType',
  description: 'A class of volume. It takes an administrator.',
  api: volumeTypes,
  inventory: lookedUp('volume_type', volumeTypes),
  properties: {
    name: prop.string('Its name.').required().updatable(),
    metadata: prop.map('Keys and values for the scheduler and the driver.').updatable(),
    is_public: prop.boolean('Whether all projects may use it.').default(true).updatable(),
    description: prop.string('What it is for.').updatable(),
    projects: prop
      .list('The projects that may use a private one.', prop.idOf('keystone.project', 'A project.'))
      .default([])
      .updatable(),
  },
  check({ properties: { is_public, projects }, report }) {
    if (is_public === true && isSet(projects))
      report.error('projects', 'A public type takes no "projects".', 'Set is_public to false.');
  },
  key: ({ properties: { name } }) => ({ name }),
  narrow: () => ({ is_public: 'None' }),
  claims: ({ properties: { name } }) => [`volume type ${name}`],
  adjust: ({ is_public, ...fields }, _context, update) =>
    is_public === undefined
      ? fields
      : { ...fields, [update ? 'is_public' : 'os-volume-type-access:is_public']: is_public },
  setters: {
    metadata: ({ values }, item) => setExtraSpecs(item, SPECS, metadataText(values.get('metadata'))),
    async projects({ properties: { is_public, projects } }, item) {
      if (is_public) return;
      await syncMembers(await usersOf(item), projects, (project, how) =>
        item.service.post(`${item.path}/action`, { [`${how}ProjectAccess`]: { project } }),
      );
    },
  },
  async drift(found, { cloud, properties: given, values }, { id, is_public }) {
    const item = new RestItem(volumeTypes, cloud, String(id));
    const projects = is_public ? [] : await usersOf(item);
    return {
      ...found,
      ...driftedMap('metadata', values, await extraSpecs(item, SPECS)),
      ...(!sameSet(projects, given.projects) && { projects }),
    };
  },
});
