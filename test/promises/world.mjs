// What a case gets: the `convect` command, an empty state folder, and a sandbox behind a gateway that the case may steer.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const COMMAND = process.env.CONVECT ?? join(import.meta.dirname, '../../bin/convect.js');
const SERVICES = {
  nova: '/compute/v2.1',
  neutron: '/network/v2.0',
  cinder: '/volume/v3/PROJECT',
  octavia: '/load-balancer/v2/lbaas',
  glance: '/image/v2',
};

export const hot = (resources, more) => ({ heat_template_version: '2021-04-16', resources, ...more });
export const os = (type, properties = {}, more) => ({ type: `OS::${type}`, properties, ...more });
export const ref = (name) => ({ get_resource: name });
export const param = (name) => ({ get_param: name });
export const attr = (...path) => ({ get_attr: path });
export const outputs = (values) => Object.fromEntries(Object.entries(values).map(([key, value]) => [key, { value }]));
export const server = (properties, more) =>
  os('Nova::Server', { image: 'cirros', flavor: 'm1.tiny', networks: [{ network: 'private' }], ...properties }, more);
export const volume = (properties, more) => os('Cinder::Volume', { size: 1, ...properties }, more);
export const network = (cidr) => ({
  net: os('Neutron::Net'),
  subnet: os('Neutron::Subnet', { network: ref('net'), cidr }),
});
export const port = (properties) =>
  os('Neutron::Port', { network: ref('net'), fixed_ips: [{ subnet: ref('subnet') }], ...properties });

const parsed = (body) => {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
};

export async function until(what, condition, seconds = 60) {
  for (const deadline = Date.now() + seconds * 1000; Date.now() < deadline; await sleep(50)) {
    const value = await Promise.resolve()
      .then(condition)
      .catch(() => undefined);
    if (value) return value;
  }
  throw new Error(`no ${what} in ${seconds} s`);
}

export async function listen(listener) {
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  return `127.0.0.1:${listener.address().port}`;
}

async function freeAddress() {
  const probe = http.createServer();
  const address = await listen(probe);
  await new Promise((done) => probe.close(done));
  return address;
}

async function request(url, method, body, token, seconds = 60) {
  const headers = { ...(body && { 'content-type': 'application/json' }), ...(token && { 'x-auth-token': token }) };
  const reply = await fetch(url, {
    method,
    headers,
    body: body && JSON.stringify(body),
    signal: AbortSignal.timeout(seconds * 1000),
  });
  const content = await reply.text();
  return { status: reply.status, headers: reply.headers, text: content, json: parsed(content) };
}

export class World {
  folder = mkdtempSync(join(tmpdir(), 'promise-'));
  env = {
    PATH: process.env.PATH,
    HOME: this.folder,
    CONVECT_STATE: join(this.folder, 'state'),
    OS_CLOUD: 'test',
    NODE_OPTIONS: '--max-old-space-size=1024',
  };
  /** Every call that reached the gateway: `{method, path, body}`. */
  calls = [];
  /** `(call, pass) => reply`, where a reply is `{status, headers, body}` and `pass()` gives the cloud's own. */
  gateway = undefined;
  #cleanUps = [];

  async open() {
    this.cloudAddress = await freeAddress();
    this.start(['sandbox', '--listen', this.cloudAddress], { CONVECT_STATE: join(this.folder, 'cloud'), OS_CLOUD: '' });
    await until('sandbox', async () => (await fetch(`http://${this.cloudAddress}/identity/v3`)).ok);
    this.origin = await this.front(http.createServer(), 'http');
    this.clouds();
  }

  close() {
    for (const cleanUp of this.#cleanUps) cleanUp();
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Puts the gateway on a listener, and gives its origin. */
  async front(listener, scheme) {
    const origin = `${scheme}://${await listen(listener)}`;
    this.#cleanUps.push(() => listener.close().closeAllConnections());
    listener.on('request', async (incoming, outgoing) => {
      const raw = await buffer(incoming);
      const call = { method: incoming.method, path: incoming.url, body: parsed(raw) };
      this.calls.push(call);
      const pass = async () => {
        const sent = http.request(`http://${this.cloudAddress}${call.path}`, {
          method: call.method,
          headers: { ...incoming.headers, host: this.cloudAddress },
        });
        const [reply] = await once(sent.end(raw), 'response');
        const content = await buffer(reply);
        const { 'content-length': _, 'transfer-encoding': __, ...headers } = reply.headers;
        const document = /json/.test(headers['content-type'])
          ? parsed(String(content).replaceAll(`http://${this.cloudAddress}`, origin))
          : undefined;
        return { status: reply.statusCode, headers, body: document ?? content };
      };
      const {
        status,
        headers,
        body = '',
      } = await (async () => (await this.gateway?.(call, pass)) ?? pass())().catch(() => ({ status: 502 }));
      const isDocument = typeof body === 'object' && !Buffer.isBuffer(body);
      outgoing
        .writeHead(status, { ...(isDocument && { 'content-type': 'application/json' }), ...headers })
        .end(isDocument ? JSON.stringify(body) : body);
    });
    return origin;
  }

  /** Writes clouds.yaml: `test` is the user demo, and `colleague` another in the same project. */
  clouds(settings = {}, origin = this.origin) {
    const entry = (username) => ({
      auth: { auth_url: `${origin}/identity/v3`, username, password: 'sandbox', project_name: 'demo' },
      ...settings,
    });
    this.file('clouds.yaml', { clouds: { test: entry('demo'), colleague: entry('colleague') } });
  }

  file(name, content) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), typeof content === 'string' ? content : JSON.stringify(content, null, 1));
    return name;
  }

  /** Starts the command, with no terminal. `done` gives `{status, stdout, all, json}`. */
  start(args, env) {
    const child = spawn(COMMAND, Array.isArray(args) ? args : args.split(' '), {
      cwd: this.folder,
      env: { ...this.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
      timeout: 240_000,
    });
    this.#cleanUps.push(() => child.kill('SIGKILL'));
    const done = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
    return Object.assign(child, {
      done: done.then(([[status], stdout, stderr]) => ({ status, stdout, all: stdout + stderr, json: parsed(stdout) })),
    });
  }

  run = (args, env) => this.start(args, env).done;

  async ok(args, env) {
    const result = await this.run(args, env);
    if (result.status !== 0) throw new Error(`"${args}" gave ${result.status}: ${result.all.trim().slice(-300)}`);
    return result;
  }

  /** Applies a template as the stack `s`, and keeps it as t.yaml. */
  up = (template, flags = '') => this.ok(`up s ${this.file('t.yaml', template)} --yes --json ${flags}`.trim());
  id = async (path) => (await this.ok('resources s --json')).json.find((each) => each.path === path)?.physical_id;
  changes = () =>
    this.calls.filter(({ method, path }) => !['GET', 'HEAD'].includes(method) && !path.startsWith('/identity'));

  /** Calls the cloud directly, as someone working by hand. */
  async cloud(service, method, path, body, user = 'demo') {
    const domain = { id: 'default' };
    const auth = {
      identity: { methods: ['password'], password: { user: { name: user, domain, password: 'sandbox' } } },
      scope: { project: { name: user === 'colleague' ? 'demo' : user, domain } },
    };
    const login = await request(`http://${this.cloudAddress}/identity/v3/auth/tokens`, 'POST', { auth });
    const base = SERVICES[service].replace('PROJECT', login.json.token.project.id);
    return request(`http://${this.cloudAddress}${base}${path}`, method, body, login.headers.get('x-subject-token'));
  }

  read = async (service, path) => Object.values((await this.cloud(service, 'GET', path)).json)[0];
  exists = async (service, path) => (await this.cloud(service, 'GET', path)).status === 200;

  /** Starts `convect serve`. `call` speaks Heat's API; `create` and `settle` give a stack's path and its final status. */
  async serve(config) {
    const origin = `http://${await freeAddress()}`;
    const child = this.start([
      'serve',
      '--config',
      this.file('service.yaml', {
        listen: new URL(origin).host,
        auth: 'none',
        cloud: 'test',
        log_level: 'error',
        ...config,
      }),
    ]);
    await until('service', async () => (await fetch(`${origin}/healthz`)).ok);
    const member = config?.tokens?.[0].token;
    const call = (method, path, body, token = member) => request(origin + path, method, body, token);
    const status = async (stack) => (await call('GET', `${stack}?resolve_outputs=false`)).json.stack.stack_status;
    const settle = (stack) =>
      until('end of the operation', async () => (await status(stack)).match(/.*_(COMPLETE|FAILED)/)?.[0]);
    const create = async (project, stack_name, template, more) => {
      const reply = await call('POST', `/v1/${project}/stacks`, { stack_name, template, ...more });
      return reply.status === 201 ? `/v1/${project}/stacks/${stack_name}/${reply.json.stack.id}` : undefined;
    };
    /** The longest that /healthz keeps a caller waiting while `work` runs, in seconds; it gives up at five. */
    const worstWait = async (work) => {
      let [worst, isDone] = [0, false];
      void work()
        .catch(() => {})
        .finally(() => {
          isDone = true;
        });
      while (!isDone && worst < 5) {
        const started = performance.now();
        const isUp = await request(`${origin}/healthz`, 'GET', undefined, undefined, 5).catch(() => undefined);
        worst = Math.max(worst, isUp ? (performance.now() - started) / 1000 : 5);
        await sleep(50);
      }
      return worst;
    };
    return { child, origin, call, status, settle, create, worstWait };
  }
}
