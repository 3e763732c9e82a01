// Keystone's collections, and the finders for their names.
import { type Cloud, type Document, type Finder, hasStatus, segment, unlessGone } from '../../plugin/index.js';
import { restFinder } from '../shared/finder.js';
import type { RestApi } from '../shared/rest-item.js';

export const SERVICE = 'identity';

function keystoneApi(item: string): RestApi {
  return {
    service: SERVICE,
    noun: item,
    collection: { path: `/${item}s`, item, items: `${item}s` },
    updateMethod: 'patch',
    outlook: () => 'never',
  };
}

export const domains = keystoneApi('domain');
export const projects = keystoneApi('project');
export const users = keystoneApi('user');
export const groups = keystoneApi('group');
export const roles = keystoneApi('role');
export const regions = keystoneApi('region');
export const services = keystoneApi('service');
export const endpoints = keystoneApi('endpoint');

/** Keystone's ids are any text. One that the caller may not read may still be a name that it can list. */
async function isId(cloud: Cloud, { collection }: RestApi, given: string): Promise<boolean> {
  const read = async (): Promise<Document> => cloud.service(SERVICE).get(`${collection.path}/${segment(given)}`);
  try {
    return (await unlessGone(read())) !== undefined;
  } catch (error) {
    if (hasStatus(error, 403)) return false;
    throw error;
  }
}

/** `NAME{DOMAIN}` tells apart namesakes in different domains. */
function keystoneFinder(api: RestApi): Finder {
  const kind = `keystone.${api.noun}`;
  const isInDomain = [projects, users, groups, roles].includes(api);
  return {
    kind,
    service: SERVICE,
    async find(cloud, given) {
      const brace = isInDomain && given.endsWith('}') ? given.indexOf('{') : -1;
      if (brace < 0) return (await isId(cloud, api, given)) ? given : restFinder(kind, api).find(cloud, given);
      const domain_id = await domainFinder.find(cloud, given.slice(brace + 1, -1));
      return restFinder(kind, api, { scope: async () => ({ domain_id }) }).find(cloud, given.slice(0, brace));
    },
  };
}

const domainFinder = keystoneFinder(domains);

export const finders: readonly Finder[] = [
  domainFinder,
  ...[projects, users, groups, roles, regions, services].map(keystoneFinder),
];
