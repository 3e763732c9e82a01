import { connect, findCloudConfig, hasStatus, type Reply, unlessGone } from '../openstack/index.js';
import {
  type ObjectStore,
  type ObjectStoreAccess,
  ObjectStoreConfigError,
  type Place,
  pathOf,
  TIMEOUT_SECONDS,
} from './objects.js';

export function openSwift(place: Place, { env, cloud }: ObjectStoreAccess): ObjectStore {
  const config = findCloudConfig({ name: env.CONVECT_STATE_CLOUD || cloud || env.OS_CLOUD || undefined, env });
  if (!config) {
    throw new ObjectStoreConfigError(
      'State in Swift needs a login, and there is none. Give --cloud, or set OS_CLOUD, CONVECT_STATE_CLOUD or the OS_* variables.',
    );
  }
  const session = connect({ ...config, api_timeout: config.api_timeout ?? TIMEOUT_SECONDS });
  const swift = session.service('object-store');
  const put = (name: string, body: Buffer, headers = {}): Promise<Reply> =>
    swift.request('PUT', pathOf(place, name), {
      body,
      headers: { 'content-type': 'application/octet-stream', ...headers },
    });

  return {
    async get(name) {
      // Without this header Swift answers from any one replica, which may be behind.
      const headers = { 'x-newest': 'true', accept: '*/*' };
      return (await unlessGone(swift.request('GET', pathOf(place, name), { headers })))?.body;
    },
    async create(name, body) {
      try {
        // With 202, Swift has dropped the write because it holds a newer one.
        return (await put(name, body, { 'if-none-match': '*' })).status !== 202;
      } catch (error) {
        if (hasStatus(error, 412)) return false;
        throw error;
      }
    },
    put: async (name, body) => void (await put(name, body)),
    delete: (name) => unlessGone(swift.delete(pathOf(place, name))),
    async list(start, limit) {
      const query = { format: 'json', prefix: place.prefix + start, limit };
      const { body } = await swift.request('GET', `/${place.container}`, { query });
      const items: { name: string }[] = JSON.parse(body.toString() || '[]');
      return items.map(({ name }) => name.slice(place.prefix.length));
    },
    async prepare() {
      // A user may have the right to write in a container, and not the right to make one.
      const path = `/${place.container}`;
      if (!(await unlessGone(swift.request('HEAD', path)))) await swift.request('PUT', path);
    },
    close: () => session.close(),
  };
}
