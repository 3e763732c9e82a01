// Runners that share nothing but an object store and a cloud. Each reaches both through gateways of its own.
// CONVECT_TEST_STATE names a real container or bucket, whose login is then in the usual variables.
import crypto, { randomUUID } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { request as send } from 'undici';
import { SYSTEM_CLOCK } from '../../src/engine/model/clock.js';
import { connect, findCloudConfig } from '../../src/openstack/index.js';
import { Runtime } from '../../src/runtime/index.js';
import { TestCloud } from '../../src/testing/cloud.js';
import { startSandbox } from '../../src/testing/index.js';
import { listen, startMockS3 } from './mock-s3.js';

export const REAL = process.env.CONVECT_TEST_STATE;

const endToEnd = ({ connection: _, 'keep-alive': __, 'transfer-encoding': ___, ...headers }) => headers;

/** `through(call, proceed)` passes a call on or not. If it gives no reply, the call is refused. */
async function gateway(target, side, through) {
  const { host, origin, pathname } = new URL(target);
  const { url, close } = await listen(async (request, response) => {
    const { method, url: path } = request;
    // S3's signature covers the host that the runner called, and the sandbox answers only for its own.
    const headers = { ...endToEnd(request.headers), ...(side === 'cloud' && { host }) };
    const body = await buffer(request);
    async function proceed() {
      const reply = await send(origin + path, { method, headers, body, reset: true });
      return { reply, content: await buffer(reply.body) };
    }
    const answer = await through({ side, method, path, isChange: !['GET', 'HEAD'].includes(method) }, proceed);
    if (answer) response.writeHead(answer.reply.statusCode, endToEnd(answer.reply.headers)).end(answer.content);
    else response.writeHead(403).end();
  });
  return { url: url + pathname.replace(/\/$/, ''), close };
}

/** Stretching a passphrase is slow by design, and these tests open the same states hundreds of times. */
function rememberScrypt() {
  const { scrypt } = crypto;
  const known = new Map();
  crypto.scrypt = (passphrase, salt, length, options, callback) => {
    const key = `${salt.toString('hex')} ${passphrase}`;
    if (!known.has(key)) known.set(key, promisify(scrypt)(passphrase, salt, length, options));
    known.get(key).then((result) => callback(null, result), callback);
  };
  syncBuiltinESMExports();
  return {
    close() {
      crypto.scrypt = scrypt;
      syncBuiltinESMExports();
    },
  };
}

export async function startWorld() {
  const remembering = rememberScrypt();
  const sandbox = await startSandbox();
  const mock = REAL ? undefined : await startMockS3();
  const swift = REAL?.startsWith('swift:')
    ? connect(findCloudConfig({ name: process.env.OS_CLOUD, env: process.env }))
    : undefined;
  const storeUrl = mock?.url ?? (await swift?.endpoint('object-store')) ?? process.env.AWS_ENDPOINT_URL;
  const neutronUrl = await (await sandbox.session()).service('network').endpoint();
  const scratch = mkdtempSync(join(tmpdir(), 'convect-shared-'));
  const gateways = [];

  /** The variables of a machine with an empty disk. */
  async function machine(through = (_call, proceed) => proceed()) {
    const [store, neutron] = [await gateway(storeUrl, 'store', through), await gateway(neutronUrl, 'cloud', through)];
    gateways.push(store, neutron);
    const home = mkdtempSync(join(scratch, 'machine-'));
    const clouds = {
      cloud: { ...sandbox.cloud.cloudConfig(), keep_token: false, network_endpoint_override: neutron.url },
      state: { ...swift?.config, keep_token: false, object_store_endpoint_override: store.url },
    };
    writeFileSync(join(home, 'clouds.yaml'), JSON.stringify({ clouds }));
    return {
      XDG_STATE_HOME: home,
      OS_CLIENT_CONFIG_FILE: join(home, 'clouds.yaml'),
      CONVECT_STATE_CLOUD: 'state',
      CONVECT_KEY: 'correct horse battery staplé',
      AWS_ENDPOINT_URL: store.url,
      AWS_ACCESS_KEY_ID: REAL ? process.env.AWS_ACCESS_KEY_ID : 'id',
      AWS_SECRET_ACCESS_KEY: REAL ? process.env.AWS_SECRET_ACCESS_KEY : 'secret',
    };
  }

  const world = {
    sandbox,
    mock,
    scratch,
    machine,
    /** How far all clocks are ahead. Raise it to let leases run out. */
    ahead: 0,
    newState: () => `${REAL ?? 's3://bucket'}/${randomUUID()}`,
    async runner(state, { through, env, clock, db } = {}) {
      const runtime = await Runtime.open({
        state,
        db,
        env: { ...(await machine(through)), ...env },
        clock: { ...SYSTEM_CLOCK, now: () => Date.now() + world.ahead, ...clock },
      });
      return Object.assign(new TestCloud(runtime, 'cloud'), { close: () => runtime.close() });
    },
    named: async (collection, name) => (await sandbox.list(collection)).filter((each) => each.name === name),
    async close() {
      for (const each of [...gateways, mock, swift, sandbox, remembering]) await each?.close();
      rmSync(scratch, { recursive: true });
    },
  };
  return world;
}

/** A network and its subnet, which both have this name. */
export const networkNamed = (name) => ({
  heat_template_version: '2021-04-16',
  resources: {
    net: { type: 'OS::Neutron::Net', properties: { name } },
    subnet: {
      type: 'OS::Neutron::Subnet',
      properties: { name, network: { get_resource: 'net' }, cidr: '10.7.0.0/24' },
    },
  },
});

export const valueStack = (value) => ({
  heat_template_version: '2021-04-16',
  resources: { value: { type: 'OS::Heat::Value', properties: { value } } },
  outputs: { value: { value: { get_attr: ['value', 'value'] } } },
});
