import { describe, expect, test } from 'vitest';
import { CloudUnavailable, unlessGone } from '../../src/openstack/index.js';
import { mockCloud } from './mock-cloud.js';

const signed = { 'x-openstack-request-id': 'req-1' };
const webob = (message) => ({ message: `${message}<br /><br />\n\n\n`, code: '404 Not Found', title: 'Not Found' });
const NOTHING_THERE = 'The resource could not be found.';

/** Each service's 404 for a missing item, in the form that OpenStack Zed gives it. */
const OWN = {
  compute: { itemNotFound: { code: 404, message: 'Instance x could not be found.' } },
  'block-storage': { itemNotFound: { code: 404, message: 'Volume x could not be found.' } },
  'shared-file-system': { itemNotFound: { code: 404, message: NOTHING_THERE } },
  network: { NeutronError: { type: 'NetworkNotFound', message: 'Network x could not be found.', detail: '' } },
  image: webob('No image found with ID x'),
  identity: { error: { code: 404, message: 'Could not find project: x.', title: 'Not Found' } },
  'load-balancer': { faultcode: 'Client', faultstring: 'Pool x not found.', debuginfo: null },
  alarm: { error_message: { faultcode: 'Client', faultstring: 'Alarm x not found' } },
  'key-manager': { code: 404, title: 'Not Found', description: 'Secret not found.' },
  dns: { code: 404, type: 'zone_not_found', message: 'Could not find Zone' },
  orchestration: { code: 404, error: { type: 'EntityNotFound', message: 'The Stack (x) could not be found.' } },
  'object-store': `<html><h1>Not Found</h1><p>${NOTHING_THERE}</p></html>`,
};

const NOT_PROOF = [
  { body: '<html><body><h1>404 Not Found</h1><hr>nginx</body></html>' },
  { body: '' },
  { body: '404 page not found' },
  { body: { message: 'no Route matched with those values' } },
  { body: { error: { code: 404, message: 'Requested entity was not found.', status: 'NOT_FOUND' } } },
  { headers: signed, body: webob(NOTHING_THERE) },
  { headers: signed, body: { NeutronError: { type: 'HTTPNotFound', message: NOTHING_THERE } } },
];

describe.each(Object.keys(OWN))('%s', (type) => {
  test('only its own 404 means that an item is gone', async () => {
    let reply = { headers: signed, body: OWN[type] };
    const service = (await mockCloud(() => ({ status: 404, ...reply }))).session.service(type);
    const calls = [
      () => service.poll({ path: '/things', item: 'thing', items: 'things' }, 'x'),
      () => unlessGone(service.get('/things/x')),
      () => unlessGone(service.delete('/things/x')),
    ];
    for (const call of calls) expect(await call()).toBeUndefined();

    const foreign = { headers: signed, body: type === 'network' ? OWN.compute : OWN.network };
    for (reply of [...NOT_PROOF, foreign]) {
      for (const call of calls) {
        const error = await call().catch((thrown) => thrown);
        expect(error, JSON.stringify(reply)).toBeInstanceOf(CloudUnavailable);
        expect(error.message).toMatch(new RegExp(`The ${type} service .* http://127\\S+/things/x`));
      }
      expect((await service.get('/things/x').catch((thrown) => thrown)).status).not.toBe(404);
    }
  });
});

test("Octavia's word that a member's pool is gone means that the member is", async () => {
  const body = { code: 404, title: 'Bad Request', description: 'Pool p not found.' };
  const octavia = (await mockCloud(() => ({ status: 404, headers: signed, body }))).session.service('load-balancer');
  expect(await unlessGone(octavia.get('/lbaas/pools/p/members/m'))).toBeUndefined();
});

test("Swift's answer to HEAD is known by its transaction id", async () => {
  let reply = { status: 404, headers: { 'x-trans-id': 'tx1' } };
  const swift = (await mockCloud(() => reply)).session.service('object-store');
  expect(await unlessGone(swift.request('HEAD', '/box'))).toBeUndefined();
  for (reply of [{ status: 404 }, { status: 200 }])
    await expect(unlessGone(swift.request('HEAD', '/box'))).rejects.toBeInstanceOf(CloudUnavailable);
});

test.each([
  '<html>Welcome</html>',
  '',
  'null',
  '{}',
  '[]',
  '"ok"',
  '{"data": {"id": "x"}}',
  '{"server": {}}',
  '{"server": null}',
])('a 200 with %j is never an item, a list or a deletion', async (body) => {
  const { session } = await mockCloud(() => ({ body }));
  const [nova, glance, barbican] = ['compute', 'image', 'key-manager'].map((type) => session.service(type));
  for (const call of [
    () => nova.get('/servers/x'),
    () => nova.poll({ path: '/servers', item: 'server', items: 'servers' }, 'x'),
    () => nova.list('/servers', 'servers'),
    () => nova.post('/servers', { server: { name: 'a' } }),
    () => nova.delete('/servers/x'),
    () => glance.get('/images/x'),
    () => glance.post('/images', { name: 'a' }),
    () => barbican.post('/secrets', { name: 'a' }),
  ]) {
    const error = await call().catch((thrown) => thrown);
    expect(error, String(call)).toBeInstanceOf(CloudUnavailable);
    expect(error.message).toMatch(/^The \S+ service of the cloud "mock"/);
  }
});

test.each([400, 404])('a list whose marker is deleted (%i) still gives each other item once', async (status) => {
  let ids = [...'abcdefghi'];
  const { network } = await mockCloud(({ query }) => {
    const marker = query.get('marker');
    if (marker === 'f') ids = ids.filter((id) => !'ef'.includes(id));
    if (marker && !ids.includes(marker)) return { status, body: OWN.network };
    const page = ids.slice(ids.indexOf(marker) + 1).slice(0, 3);
    return { body: { ports: page.map((id) => ({ id })), next: `?marker=${page.at(-1)}` } };
  });
  expect((await network.list('/ports', 'ports')).map(({ id }) => id).join('')).toBe('abcdghi');
});

test('a refusal gives the request id', async () => {
  const { network } = await mockCloud(() => ({ status: 409, headers: signed, body: 'Busy.' }));
  await expect(network.delete('/ports/x')).rejects.toThrow('(HTTP 409, request req-1): Busy.');
});

test("microversions are found behind a gateway that hides version documents, and beside Nova's /v2", async () => {
  const front = ({ path, headers }) => {
    if (path.endsWith('/')) return { status: 403, body: '<html>No</html>' };
    if (path === '/nova/v2.1/p1/limits' && headers['openstack-api-version'] === 'compute latest')
      return { headers: { 'openstack-api-version': 'compute 2.60' } };
  };
  const { session, catalog, origin } = await mockCloud(undefined, { front });
  catalog[0].endpoints[0].url = `${origin}/nova/v2/p1`;
  const nova = session.service('compute');
  expect([await nova.url(), await nova.microversion()]).toEqual([`${origin}/nova/v2.1/p1`, '2.60']);
});
