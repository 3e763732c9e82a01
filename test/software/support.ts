import { createHmac } from 'node:crypto';
import { eventually, hot, startWorld } from '../api/support.js';

export { attr, ref } from '../support/templates.js';

export const heat = (type, properties = {}, more = {}) => ({ type: `OS::Heat::${type}`, properties, ...more });
export const withOutputs = (resources, values = {}) =>
  hot(resources, { outputs: Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value }])) });
export const server = (properties = {}, more = {}) => ({
  type: 'OS::Nova::Server',
  properties: { image: 'cirros', flavor: 'm1.tiny', networks: [{ network: 'private' }], ...properties },
  ...more,
});

export async function send(method, url, body?, headers = {}) {
  const reply = await fetch(url, { method, headers, body: typeof body === 'object' ? JSON.stringify(body) : body });
  return { status: reply.status, headers: reply.headers, text: await reply.text() };
}

/** A call to the query API, with a signature of version 2. */
export async function query(url, [id, secret], parameters) {
  const { host, pathname } = new URL(url);
  const text = Object.entries({
    AWSAccessKeyId: id,
    SignatureMethod: 'HmacSHA256',
    SignatureVersion: '2',
    ...parameters,
  })
    .map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`)
    .sort()
    .join('&');
  const signature = createHmac('sha256', secret).update(`GET\n${host}\n${pathname}\n${text}`).digest('base64');
  return send('GET', `${url}?${text}&Signature=${encodeURIComponent(signature)}`);
}

/** A service whose guests the test plays, and a member of a project. */
export async function startManual(settings = {}) {
  const world = await startWorld({ guests: 'manual', ...settings });
  const demo = await world.as('demo');
  const resource = async (path, name) => (await demo.call('GET', `${path}/resources/${name}`)).json.resource;
  const metadata = async (path, name) => (await demo.call('GET', `${path}/resources/${name}/metadata`)).json.metadata;
  return {
    ...world,
    demo,
    resource,
    metadata,
    reaches: (path, name, status = 'CREATE_IN_PROGRESS') =>
      eventually(async () => (await resource(path, name))?.resource_status).toBe(status),
    outputs: async (path) =>
      Object.fromEntries(
        (await demo.call('GET', path)).json.stack.outputs.map((each) => [each.output_key, each.output_value]),
      ),
  };
}

/** Polls as an agent does, and gives the inputs of the deployment for an action. */
export async function inputsFor(action, poll) {
  const find = async () =>
    ((await poll())?.deployments ?? [])
      .map(({ inputs }) => Object.fromEntries(inputs.map(({ name, value }) => [name, value])))
      .find((inputs) => inputs.deploy_action === action);
  await eventually(find).toBeDefined();
  return find();
}
