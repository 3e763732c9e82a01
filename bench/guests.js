#!/usr/bin/env node
// Guests poll every 30 seconds, first at rest and then while all their stacks are given a deployment for each server.
// Usage: [CONVECT_DB=URL] node bench/guests.js [STACKS]. It exits with 1 if any request or operation fails.
import { execFileSync } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { call, complete, create, peakMegabytes, percentile, withService } from './support.js';

const POLL_MS = 30_000;
const SERVERS = Array.from({ length: 25 }, (_, index) => `server${index}`);
const stackCount = Number(process.argv[2] ?? 200);

function goal(hasDeployments) {
  const server = {
    image: 'cirros',
    flavor: 'm1.tiny',
    networks: [{ allocate_network: 'none' }],
    user_data_format: 'SOFTWARE_CONFIG',
  };
  const resources = { config: { type: 'OS::Heat::SoftwareConfig', properties: { group: 'script', config: 'true' } } };
  for (const name of SERVERS) {
    resources[name] = { type: 'OS::Nova::Server', properties: server };
    const properties = { server: { get_resource: name }, config: { get_resource: 'config' } };
    if (hasDeployments) resources[`on_${name}`] = { type: 'OS::Heat::SoftwareDeployment', properties };
  }
  return { template: { heat_template_version: '2021-04-16', resources } };
}

/** As os-collect-config signs it. */
function pollUrl({ metadata_url, stack_name, path, access_key_id, secret_access_key }) {
  const query = new URLSearchParams({
    AWSAccessKeyId: access_key_id,
    Action: 'DescribeStackResource',
    ContentType: 'JSON',
    LogicalResourceId: path.split('.')[0],
    SignatureMethod: 'HmacSHA256',
    SignatureVersion: '2',
    StackName: stack_name,
  });
  const { host, pathname } = new URL(metadata_url);
  const signature = createHmac('sha256', secret_access_key)
    .update(`GET\n${host}\n${pathname}\n${query}`)
    .digest('base64');
  return `${metadata_url}?${query}&Signature=${encodeURIComponent(signature)}`;
}

async function playGuest(url, firstMs, tally, signal) {
  const answered = new Set();
  for (let due = performance.now() + firstMs; ; due += POLL_MS) {
    if (await sleep(Math.max(0, due - performance.now()), false, { signal }).catch(() => true)) return;
    try {
      const { StackResourceDetail } = (await call(url)).DescribeStackResourceResponse.DescribeStackResourceResult;
      tally.times.push(performance.now() - due);
      for (const { id, inputs } of JSON.parse(StackResourceDetail.Metadata).deployments ?? []) {
        if (answered.has(id)) continue;
        const sent = performance.now();
        await call(inputs.find(({ name }) => name === 'deploy_signal_id').value, '{"deploy_status_code": 0}');
        tally.signals.push(performance.now() - sent);
        answered.add(id);
      }
    } catch (error) {
      tally.errors.push(error.message);
    }
  }
}

/** On Linux, whose clock ticks a hundred times a second. */
const cpuMs = (pid) =>
  10 *
  readFileSync(`/proc/${pid}/stat`, 'utf8')
    .split(' ')
    .slice(13, 15)
    .reduce((sum, ticks) => sum + Number(ticks), 0);

function storedBytes(state) {
  const db = process.env.CONVECT_DB;
  if (!db) return statSync(`${state}/convect.db`).size;
  return Number(execFileSync('psql', [db, '-Atc', 'select pg_database_size(current_database())']));
}

async function measure(url, pid, state) {
  const few = pLimit(4);
  const names = Array.from({ length: stackCount }, (_, index) => `stack${index}`);
  const stacks = await few.map(names, (stack_name) =>
    create(`${url}/v1/demo`, JSON.stringify({ stack_name, ...goal(false) })),
  );
  const servers = stacks.flatMap((stack) => SERVERS.map((name) => `${stack}/resources/${name}/metadata`));
  const guests = await few.map(servers, async (server) =>
    pollUrl((await call(server)).metadata['os-collect-config'].cfn),
  );

  const tally = { times: [], signals: [], errors: [] };
  const stopping = guests.map(() => new AbortController());
  const playing = guests.map((guest, index) =>
    playGuest(guest, (index * POLL_MS) / guests.length, tally, stopping[index].signal),
  );
  async function phase(work) {
    const [started, cpuBefore] = [performance.now(), cpuMs(pid)];
    await work();
    const times = tally.times.splice(0);
    const [p50_ms, p99_ms] = [0.5, 0.99].map((share) => Math.round(percentile(times, share)));
    return {
      seconds: Math.round((performance.now() - started) / 1000),
      polls: times.length,
      p50_ms,
      p99_ms,
      cpu_ms: cpuMs(pid) - cpuBefore,
    };
  }
  try {
    const atRest = await phase(() => sleep(POLL_MS));
    const updating = await phase(async () => {
      await Promise.all(stacks.map((stack) => call(stack, JSON.stringify(goal(true)), 'PUT')));
      for (const stack of stacks) await complete(stack, 500);
    });
    const perPoll = atRest.cpu_ms / atRest.polls;
    console.log({
      guests: guests.length,
      atRest,
      updating,
      signal_p50_ms: Math.round(percentile(tally.signals, 0.5)),
      signal_p99_ms: Math.round(percentile(tally.signals, 0.99)),
      errors: tally.errors.length,
      cpu_ms_per_poll: Number(perPoll.toFixed(2)),
      cpu_ms_per_update: Math.round((updating.cpu_ms - perPoll * updating.polls) / stackCount),
      stored_kb_per_stack: Math.round(storedBytes(state) / 1000 / stackCount),
      peak_megabytes: Math.round(peakMegabytes(pid)),
    });
  } finally {
    for (const each of stopping) each.abort();
    await Promise.all(playing);
  }
  if (tally.errors.length > 0) throw new Error(tally.errors[0]);
}

await withService(measure, {
  more: ['--guests', 'manual'],
  seed: { quotas: { compute: { instances: -1, cores: -1, ram: -1 } } },
});
