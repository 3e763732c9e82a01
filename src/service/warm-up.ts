// Node.js compiles code only once it has run for a while, and until then it is several times slower. So before a
// service listens, it takes a stack through its life a few times, in memory and with no cloud.

import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { configOf } from '../api/config.js';
import { createLog } from '../api/log.js';
import type { Metrics } from '../api/metrics.js';
import type { Method } from '../api/route.js';
import { serviceOf } from '../api/route.js';
import { buildServer } from '../api/server.js';
import type { Caller } from '../engine/index.js';
import { Runtime } from '../runtime/index.js';
import { IN_MEMORY } from '../store/index.js';

const WARM_UP_MS = 1200;
const PROJECT = 'warm-up';
/** A session logs in only when it is first used, and this one never is. */
const NO_CLOUD = {
  kind: 'config',
  config: { name: PROJECT, auth: { auth_url: 'http://convect.invalid', token: '-' } },
} as const;

function values(count: number, first: unknown): Record<string, object> {
  const valueAt = (index: number): unknown =>
    index === 0 ? first : index % 2 === 0 ? `text ${index}` : { get_attr: [`value${index - 1}`, 'value'] };
  const resourceAt = (index: number): object => ({ type: 'OS::Heat::Value', properties: { value: valueAt(index) } });
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`value${index}`, resourceAt(index)]));
}

function goal(revision: number): object {
  const heat_template_version = '2021-04-16';
  const parameters = { label: { type: 'string' } };
  const member = { heat_template_version, parameters, resources: values(4, { get_param: 'label' }) };
  const properties = { count: 30, resource_def: { type: 'member.yaml', properties: { label: 'member %index%' } } };
  const group = { type: 'OS::Heat::ResourceGroup', properties };
  const resources = { ...values(200, { list_join: [' ', ['revision', String(revision)]] }), group };
  return { template: { heat_template_version, resources }, files: { 'member.yaml': JSON.stringify(member) } };
}

async function rehearse(runtime: Runtime, metrics: Metrics): Promise<void> {
  const cloud = await runtime.clouds.session(NO_CLOUD);
  const [projectId, userId, userName] = [PROJECT, PROJECT, PROJECT];
  const caller: Caller = { projectId, userId, userName, cloud, home: { projectId }, credential: async () => NO_CLOUD };
  const principal = { projectId, role: 'admin', caller: async () => caller } as const;

  const server = buildServer({
    service: serviceOf(runtime, configOf({})),
    authentication: { kind: 'none', authenticate: async () => principal },
    metrics,
    log: createLog('silent'),
  });
  async function call(method: Method, path: string, body?: object): Promise<string> {
    const reply = await server.inject({ method, url: `/v1/${PROJECT}/stacks${path}`, body });
    if (reply.statusCode >= 300) throw new Error(`The warm-up failed: ${reply.body}`);
    return reply.body;
  }

  for (const end = Date.now() + WARM_UP_MS; Date.now() < end; ) {
    const { id } = JSON.parse(await call('POST', '', { stack_name: PROJECT, ...goal(0) })).stack;
    for (const body of [goal(0), goal(1), undefined]) {
      await runtime.supervisor.released(id);
      await call('GET', `/${PROJECT}/${id}`);
      await call(body ? 'PUT' : 'DELETE', `/${PROJECT}/${id}`, body);
    }
    await runtime.supervisor.released(id);
  }
  await server.close();
}

/** `metrics` is left as it was found. */
export async function warmUp(metrics: Metrics): Promise<void> {
  const state = mkdtempSync(join(tmpdir(), 'convect-'));
  try {
    await using runtime = await Runtime.open({ state, db: IN_MEMORY, env: {} });
    await rehearse(runtime, metrics);
  } finally {
    metrics.requests.reset();
    rmSync(state, { recursive: true });
  }
}
