import { onTestFinished } from 'vitest';
import { startSandboxCloud } from '../../src/sandbox/index.js';

export async function start(options = {}) {
  const sandbox = await startSandboxCloud({ file: ':memory:', ...options });
  onTestFinished(() => sandbox.close());
  return sandbox;
}

export async function send(method, url, body?, headers = {}) {
  const response = await fetch(url, {
    method,
    headers: { 'content-type': 'application/json', ...headers },
    body: body && JSON.stringify(body),
  });
  const text = await response.text();
  const isJson = text && response.headers.get('content-type') === 'application/json';
  return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
}

export const authenticate = (sandbox, method, given, scope?) =>
  send('POST', `${sandbox.authUrl}/auth/tokens`, { auth: { identity: { methods: [method], [method]: given }, scope } });

/** Logs in, and reaches each service through the catalog. */
export async function login(sandbox, user = 'demo') {
  const { username: name, password, project_name } = sandbox.cloudConfig(user).auth;
  const domain = { name: 'Default' };
  const reply = await authenticate(
    sandbox,
    'password',
    { user: { name, password, domain } },
    { project: { name: project_name, domain } },
  );
  const token = reply.headers.get('x-subject-token');
  const { catalog, project, user: account } = reply.body.token;

  function service(type, root = '', version = '') {
    const base = catalog.find((entry) => entry.type === type).endpoints[0].url + root;
    const call =
      (method) =>
      (path, body?, headers = {}) =>
        send(method, base + path, body, { 'x-auth-token': token, 'openstack-api-version': version, ...headers });
    async function make(path, key, input) {
      const made = await call('POST')(path, { [key]: input });
      if (made.status >= 300) throw new Error(JSON.stringify(made.body));
      return made.body[key];
    }
    const read = async (path) => Object.values((await call('GET')(path)).body)[0];
    return {
      get: call('GET'),
      post: call('POST'),
      put: call('PUT'),
      patch: call('PATCH'),
      delete: call('DELETE'),
      make,
      read,
    };
  }

  return {
    token,
    projectId: project.id,
    userId: account.id,
    identity: service('identity'),
    image: service('image', '/v2'),
    network: service('network', '/v2.0'),
    compute: service('compute', '', 'compute 2.93'),
    volume: service('volumev3', '', 'volume 3.70'),
  };
}

export async function connect(options = {}) {
  const sandbox = await start(options);
  const idOf = (collection, name) => sandbox.list(collection).find((doc) => doc.name === name).id;
  return { sandbox, idOf, ...(await login(sandbox)) };
}

/** Neutron's status and fault type. */
export const refusal = ({ status, body }) => `${status} ${body.NeutronError?.type}`;
