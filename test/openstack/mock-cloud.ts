import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { connect } from '../../src/openstack/index.js';

export const PASSWORD = 'correct-horse';

/** The envelope that the path's collection would be in. */
function usualReply({ path }) {
  return { [path.split('/').at(-1)]: [] };
}

/**
 * A Keystone, and services that answer as `answer` says: with `{status, headers, body}`, or 'drop' to lose the reply.
 * `front` may answer any call first. `calls` holds what the services were sent, and `logins` what Keystone was.
 */
export async function mockCloud(
  answer = (_call) => ({}),
  { life = 3600_000, config = {}, microversion = '2.79', front = (_call) => undefined } = {},
) {
  const calls = [];
  const logins = [];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, origin);
    const sent = await text(request);
    const call = {
      method: request.method,
      path: url.pathname,
      query: url.searchParams,
      headers: request.headers,
      sent,
    };
    const reply = (await front(call)) ?? (await route(call));
    if (reply === 'drop') return request.socket.destroy();
    const { status = 200, headers, body = usualReply(call) } = reply;
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;

  const at = (path, region = 'one', kind = 'public') => ({ interface: kind, region_id: region, url: origin + path });
  const catalog = [
    { type: 'compute', endpoints: [at('/nova/v2.1')] },
    { type: 'network', endpoints: [at('/inner', 'one', 'internal'), at('/neutron/'), at('/far', 'two')] },
    { type: 'volumev3', endpoints: [at('/cinder/v3/p1')] },
    { type: 'image', endpoints: [at('/glance')] },
    ...['object-store', 'key-manager', 'load-balancer', 'alarming', 'dns', 'identity', 'orchestration', 'sharev2'].map(
      (type) => ({ type, endpoints: [at(`/${type}`)] }),
    ),
    { type: 'novel', endpoints: [at('/novel')] },
  ];

  function login(call) {
    const auth = call.sent ? JSON.parse(call.sent).auth : undefined;
    logins.push(auth ?? 'validation');
    const given = auth?.identity.password?.user.password;
    if (given && given !== PASSWORD) return { status: 401, body: { error: { message: `Not ${given}, no.` } } };
    const times = { issued_at: new Date(1e12).toISOString(), expires_at: new Date(1e12 + life).toISOString() };
    const token = { ...times, user: { id: 'u1', name: 'ann' }, project: { id: 'p1', name: 'shop' }, catalog };
    return { status: auth ? 201 : 200, headers: { 'x-subject-token': `token-${logins.length}` }, body: { token } };
  }

  function route(call) {
    if (call.path === '/v3/auth/tokens') return login(call);
    if (call.path === '/nova/v2.1/') return { body: { version: { id: 'v2.1', version: microversion } } };
    if (call.path === '/cinder/v3/') return { body: { versions: [{ id: 'v3.0', version: '3.99' }] } };
    if (call.path === '/sharev2/v2/') return { body: { versions: [{ id: 'v2.0', version: '2.70' }] } };
    const versions = [
      { id: 'v1', status: 'DEPRECATED' },
      { id: 'v4', status: 'CURRENT' },
    ];
    if (call.path === '/novel/') return { status: 300, body: { versions } };
    calls.push(call);
    return answer(call, calls.length);
  }

  const { auth = { username: 'ann', password: PASSWORD, project_name: 'shop' }, ...rest } = config;
  const session = connect({ name: 'mock', auth: { auth_url: origin, ...auth }, ...rest });
  onTestFinished(async () => {
    await session.close();
    server.close();
  });
  return { session, network: session.service('network'), calls, logins, origin, server, catalog };
}
