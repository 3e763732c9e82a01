import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished } from 'vitest';
import { connect } from '../../src/openstack/index.js';
import { startService } from '../../src/service/service.js';
import { startSandbox } from '../../src/testing/index.js';

export const COMMAND = fileURLToPath(new URL('../../bin/convect.js', import.meta.url));

export const hot = (resources = {}, more = {}) => ({ heat_template_version: '2021-04-16', resources, ...more });
export const value = (given = 'one') => ({ type: 'OS::Heat::Value', properties: { value: given } });
export const network = (name, more = {}) => ({ type: 'OS::Neutron::Net', properties: { name }, ...more });
export const endless = { type: 'OS::Heat::TestResource', properties: { action_wait_secs: { create: -1 } } };
export const pausedAt = (name) => ({ resource_registry: { resources: { [name]: { hooks: 'pre-create' } } } });
export const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 25 });

/** A folder with these files, for the length of the test. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'convect-api-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files))
    writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content));
  return folder;
}

export function client(url, token, { project = '-', headers = {} } = {}) {
  async function call(method, path, body) {
    const reply = await fetch(`${url}/v1/${project}${path}`, {
      method,
      redirect: 'manual',
      headers: { ...(token && { 'x-auth-token': token }), ...headers },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    });
    const text = await reply.text();
    return { status: reply.status, headers: reply.headers, text, json: text && JSON.parse(text) };
  }
  async function start(stack_name, template, more = {}) {
    const reply = await call('POST', '/stacks', { stack_name, template, ...more });
    expect(reply.status, reply.text).toBe(201);
    return `/stacks/${stack_name}/${reply.json.stack.id}`;
  }
  async function settle(path, status) {
    const read = async () => (await call('GET', `${path}?resolve_outputs=false`)).json.stack;
    await eventually(async () => (await read()).stack_status).not.toMatch(/IN_PROGRESS/);
    const stack = await read();
    expect(stack.stack_status, stack.stack_status_reason).toBe(status);
    return stack;
  }
  async function change(method, path, body, status) {
    const reply = await call(method, path, body);
    expect(reply.status, reply.text).toBeLessThan(300);
    return settle(path, status);
  }
  return {
    call,
    start,
    settle,
    async create(...given) {
      const path = await start(...given);
      await settle(path, 'CREATE_COMPLETE');
      return path;
    },
    update: (path, template) => change('PUT', path, { template }, 'UPDATE_COMPLETE'),
    remove: (path) => change('DELETE', path, undefined, 'DELETE_COMPLETE'),
    paused: (path) => eventually(async () => (await call('GET', `${path}/events`)).text).toMatch(/pre-create/),
    proceed: (path, name) => call('POST', `${path}/resources/${name}/signal`, { unset_hook: 'pre-create' }),
  };
}

export async function logIn(config) {
  const session = connect({ name: 'test', ...config });
  onTestFinished(() => session.close());
  const token = await session.token();
  const keystone = session.service('identity');
  const revoke = () => keystone.delete('/auth/tokens', { headers: { 'x-subject-token': token } });
  return { session, token, keystone, revoke, ...(await session.identity()) };
}

/** A service in this process, on a sandbox of its own. By default it checks tokens with the sandbox's Keystone. */
export async function startWorld(settings = {}, env = {}, cloudOptions = {}) {
  const sandbox = await startSandbox(cloudOptions);
  onTestFinished(() => sandbox.close());
  const { cloud } = sandbox;
  const log = [];
  async function serve(more = {}) {
    const state = folderWith();
    const service = await startService(
      { listen: '127.0.0.1:0', auth: 'keystone', cloud: 'sandbox-admin', state, ...settings, ...more },
      {
        env: { OS_CLIENT_CONFIG_FILE: sandbox.env.OS_CLIENT_CONFIG_FILE, ...env },
        logTo: { write: (line) => log.push(JSON.parse(line)) },
      },
    );
    onTestFinished(() => service.close());
    return service;
  }
  const service = await serve();
  async function userOf(config, options) {
    const login = await logIn(config);
    return { ...login, ...client(service.url, login.token, options) };
  }
  const as = (user, options) => userOf(cloud.cloudConfig(user), options);

  async function grant(userId, projectId, roleName) {
    const { keystone } = await as('admin');
    const [known] = await keystone.list('/roles', 'roles', { query: { name: roleName } });
    const role = known ?? (await keystone.post('/roles', { role: { name: roleName } })).role;
    await keystone.put(`/projects/${projectId}/users/${userId}/roles/${role.id}`);
  }
  /** A new user of the project demo, with one role. */
  async function withRole(role) {
    const [name, password] = [`a-${role}`, 'a long password'];
    const { user } = await (await as('admin')).keystone.post('/users', { user: { name, password } });
    await grant(user.id, (await as('demo')).projectId, role);
    const config = cloud.cloudConfig();
    return userOf({ ...config, auth: { ...config.auth, username: name, password } });
  }
  return { sandbox, cloud, service, serve, log, as, userOf, grant, withRole };
}

/** `convect serve`, or `convect console`, in a process of its own. */
export async function spawnService(flags, env = process.env, command = 'serve') {
  const child = spawn(process.execPath, [COMMAND, command, '--json', ...flags], { env });
  const ended = new Promise((resolve) => child.on('close', resolve));
  let log = '';
  child.stderr.on('data', (text) => {
    log += text;
  });
  function kill(signal) {
    child.kill(signal);
    return ended;
  }
  onTestFinished(() => kill('SIGKILL'));
  for await (const line of createInterface(child.stdout)) {
    const { url, error } = JSON.parse(line);
    if (error) throw new Error(error.message);
    return { url, kill, log: () => log };
  }
  throw new Error(`The service did not start: ${log}`);
}
