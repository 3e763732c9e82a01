import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CloudError, CloudUnavailable, segment } from '../../src/openstack/index.js';
import { mockCloud, PASSWORD } from './mock-cloud.js';

const failureOf = (call) =>
  call.then(
    () => expect.unreachable(),
    (error) => error,
  );

describe('logging in', () => {
  test('calls at the same time share one login', async () => {
    const { network, logins } = await mockCloud();
    await Promise.all(Array.from({ length: 20 }, () => network.get('/networks')));
    expect(logins).toEqual([
      {
        identity: {
          methods: ['password'],
          password: { user: { name: 'ann', domain: { id: 'default' }, password: PASSWORD } },
        },
        scope: { project: { name: 'shop', domain: { id: 'default' } } },
      },
    ]);
  });

  test('a 401 leads to one new login, and the calls go on', async () => {
    const { network, logins } = await mockCloud(({ headers }) => ({
      status: headers['x-auth-token'] === 'token-1' ? 401 : 200,
    }));
    await Promise.all(Array.from({ length: 10 }, () => network.post('/networks', {})));
    expect(logins).toHaveLength(2);
  });

  test("a token is renewed before it expires, whatever Keystone's clock says", async () => {
    const { session } = await mockCloud();
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => vi.useRealTimers());
    expect(await session.token()).toBe('token-1');
    vi.setSystemTime(Date.now() + 50 * 60_000);
    expect(await session.token()).toBe('token-1');
    vi.setSystemTime(Date.now() + 9 * 60_000);
    expect(await session.token()).toBe('token-2');
  });

  test('a refusal names the cloud and hides the password', async () => {
    const { session } = await mockCloud(undefined, { config: { auth: { username: 'ann', password: 'hunter2' } } });
    const error = await failureOf(session.identity());
    expect(error).toBeInstanceOf(CloudUnavailable);
    expect(error.message).toMatch(/"mock" refused the login.*Not \*+, no/);
  });

  test('an application credential asks for no scope', async () => {
    const auth = { application_credential_id: 'a', application_credential_secret: 's', project_name: 'shop' };
    const { session, logins } = await mockCloud(undefined, { config: { auth } });
    await session.identity();
    expect(logins).toEqual([
      { identity: { methods: ['application_credential'], application_credential: { id: 'a', secret: 's' } } },
    ]);
  });

  test.each([
    [{}, 'given'],
    [{ project_name: 'shop' }, 'given'],
    [{ project_id: 'p2' }, 'token-2'],
    [{ trust_id: 't' }, 'token-1'],
  ])('a token with the scope %j is used as %s', async (scope, token) => {
    const { session } = await mockCloud(undefined, { config: { auth: { token: 'given', ...scope } } });
    expect(await session.token()).toBe(token);
  });

  test('a missing password is named', async () => {
    const { session } = await mockCloud(undefined, { config: { auth: { username: 'ann' } } });
    await expect(session.identity()).rejects.toThrow('has no password');
  });
});

describe('finding services', () => {
  test('endpoints get their version, under any alias', async () => {
    const { session, origin } = await mockCloud();
    const roots = await Promise.all(
      ['network', 'image', 'block-storage', 'volume', 'novel'].map((type) => session.endpoint(type)),
    );
    expect(roots.map((root) => root.slice(origin.length))).toEqual([
      '/neutron/v2.0',
      '/glance/v2',
      '/cinder/v3/p1',
      '/cinder/v3/p1',
      '/novel/v4',
    ]);
    expect(await session.hasService('database')).toBe(false);
  });

  test('the interface, the region and an override choose the endpoint', async () => {
    const config = { network_interface: 'internal', image_endpoint_override: 'http://127.0.0.1:1/v2' };
    const inner = await mockCloud(undefined, { config });
    expect(await inner.session.endpoint('network')).toBe(`${inner.origin}/inner/v2.0`);
    expect(await inner.session.endpoint('image')).toBe('http://127.0.0.1:1/v2');
    const { session, origin, logins } = await mockCloud();
    expect(await session.forRegion('two').endpoint('network')).toBe(`${origin}/far/v2.0`);
    await expect(session.forRegion('two').endpoint('image')).rejects.toThrow(
      'no public endpoint for image in the region "two"',
    );
    expect(logins).toHaveLength(1);
  });

  test('the microversion is the highest that both know, and 2.20 is later than 2.3', async () => {
    const { session, calls } = await mockCloud(undefined, { microversion: '2.20' });
    const compute = session.service('compute');
    expect([await compute.supports('2.3'), await compute.supports('2.100')]).toEqual([true, false]);
    await compute.get('/servers');
    await compute.get('/servers', { microversion: '2.3' });
    await compute.get('/servers', { microversion: '2.56' });
    await session.service('block-storage').get('/volumes');
    const versions = calls.map(({ headers }) => headers['openstack-api-version']);
    expect(versions).toEqual(['compute 2.20', 'compute 2.3', 'compute 2.20', 'volume 3.70']);
  });
});

describe('lists', () => {
  const link = 'https://wrong.invalid/v9/things?marker=a%26b';
  test.each([
    [
      'things_links',
      {
        things_links: [
          { rel: 'previous', href: '?marker=x' },
          { rel: 'next', href: link },
        ],
      },
    ],
    ['next', { next: '/v2/things?marker=a%26b' }],
    ['links.next', { links: { next: link } }],
  ])('the marker in %s is applied to the catalog’s endpoint', async (_name, more) => {
    const { network, calls } = await mockCloud(({ query }) => ({
      body: query.has('marker') ? { things: [2] } : { things: [1], ...more },
    }));
    expect(await network.list('/things', 'things', { query: { name: 'a b&c' } })).toEqual([1, 2]);
    expect([calls[1].path, [...calls[1].query]]).toEqual([
      '/neutron/v2.0/things',
      [
        ['name', 'a b&c'],
        ['marker', 'a&b'],
      ],
    ]);
  });

  test('a list that never ends is an error', async () => {
    const { network } = await mockCloud(() => ({ body: { things: [1], next: link } }));
    await expect(network.list('/things', 'things')).rejects.toThrow('same page');
  });

  test('many polls share a list, and what the list lacks is asked for', async () => {
    const { network, calls } = await mockCloud(({ path, query }) => {
      const id = path.split('/')[4];
      if (id)
        return id === 'gone'
          ? { status: 404, body: { NeutronError: { type: 'PortNotFound', message: 'Port gone could not be found.' } } }
          : { body: { port: { id } } };
      return {
        body: {
          ports: query
            .getAll('id')
            .filter((each) => each !== 'gone')
            .map((each) => ({ id: each })),
        },
      };
    });
    const ids = Array.from({ length: 100 }, (_, index) => `p${index}`);
    const ports = { path: '/ports', item: 'port', items: 'ports', filtersById: true };
    const found = await Promise.all([...ids, 'gone'].map((id) => network.poll(ports, id)));
    expect(found.map((port) => port?.id)).toEqual([...ids, undefined]);
    expect(calls.length).toBeLessThan(10);
  });
});

describe('failures', () => {
  test.each(['drop', { status: 502 }, { status: 503 }])(
    'after %j a GET is sent again and a POST is not',
    async (fault) => {
      const { network, calls } = await mockCloud((_call, count) => (count === 1 || count === 3 ? fault : {}));
      await network.get('/networks');
      await expect(network.post('/networks', {})).rejects.toBeInstanceOf(CloudUnavailable);
      expect(calls.map(({ method }) => method)).toEqual(['GET', 'GET', 'POST']);
    },
  );

  test.each([429, 503])('a POST that gets %i with Retry-After is sent again', async (status) => {
    const { network, calls } = await mockCloud((_call, count) =>
      count < 3 ? { status, headers: { 'retry-after': '0' } } : {},
    );
    await network.post('/networks', {});
    expect(calls).toHaveLength(3);
  });

  test('no more calls are in flight than the limit allows', async () => {
    let [inFlight, most] = [0, 0];
    const answer = async () => {
      most = Math.max(most, ++inFlight);
      await new Promise((resolve) => setTimeout(resolve, 5));
      inFlight--;
      return {};
    };
    const { network, calls } = await mockCloud(answer, { config: { network_concurrency: 3 } });
    await Promise.all(Array.from({ length: 20 }, () => network.get('/networks')));
    expect(calls).toHaveLength(20);
    expect(most).toBeLessThanOrEqual(3);
  });

  test('a call that gets no answer in time fails', async () => {
    const { network } = await mockCloud(() => new Promise(() => {}), { config: { api_timeout: 0.5 } });
    await expect(network.post('/networks', {})).rejects.toThrow(/network service of the cloud "mock" did not answer/);
  });

  test('a cloud that is down is named', async () => {
    const { session, server } = await mockCloud();
    server.close();
    await expect(session.identity()).rejects.toThrow(/cloud "mock" did not answer at http:.*ECONNREFUSED/);
  });

  test.each([
    [{ NeutronError: { type: 'PortInUse', message: 'It is busy.', detail: '' } }, 'PortInUse'],
    [{ conflictingRequest: { code: 409, message: 'It is busy.' } }, undefined],
    [{ faultcode: 'Client', faultstring: 'It is busy.' }, undefined],
    [{ code: 409, title: 'Conflict', error: { type: 'ActionInProgress', message: 'It is busy.' } }, 'ActionInProgress'],
    [{ errors: [{ status: 409, title: 'It is busy.' }] }, undefined],
    ['<html><body>\n It is busy.<br /></body></html>', undefined],
  ])('the reason is taken from %j', async (body, fault) => {
    const { network } = await mockCloud(() => ({ status: 409, body }));
    const error = await failureOf(network.delete('/ports/1'));
    expect(error).toBeInstanceOf(CloudError);
    const message = 'The network service of the cloud "mock" refused DELETE /ports/1 (HTTP 409): It is busy.';
    expect(error).toMatchObject({ status: 409, fault, message });
  });

  test('a huge reason is shortened, and a token in it is hidden', async () => {
    const { network } = await mockCloud(() => ({
      status: 400,
      body: { error: { message: `token-1 ${'x'.repeat(100_000)} is too long` } },
    }));
    const { message } = await failureOf(network.post('/ports', {}));
    expect(message.length).toBeLessThan(1200);
    expect(message).toMatch(/: \*+ x.* is too long$/);
  });
});

test('raw bodies and headers pass both ways', async () => {
  const { network } = await mockCloud(({ sent }) => ({ headers: { ETag: 'e' }, body: `${sent}!` }));
  const reply = await network.request('PUT', '/objects/a', { body: 'héllo' });
  expect([reply.headers.etag, reply.body.toString()]).toEqual(['e', 'héllo!']);
});

test('text in a path stays one segment', () => {
  expect(segment('a/b?c')).toBe('a%2Fb%3Fc');
  expect(() => segment('..')).toThrow(CloudError);
});
