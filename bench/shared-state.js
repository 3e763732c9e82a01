#!/usr/bin/env node
// What shared state costs, on a store that takes 50 ms for each call: in the workload of delays.js, and in an `up` with no
// change, also after many updates. Rounds count the calls that follow one another, and so do not depend on the machine.
// Usage: node bench/shared-state.js [fleet [SERVERS] | unchanged [UPDATES]]. It exits with 1 if a target is missed.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { follow, localAccess, Runtime, Stacks } from 'convect';
import { startSandbox } from 'convect/testing';
import { DELAYS, fleetOf } from './fleet.js';

const CALL_MS = 50;
const MAX_FLEET_RATIO = 1.1;
const MAX_ADDED_SECONDS = 2;
const [only, size] = process.argv.slice(2);

/** The cloud and a bucket, in a process of their own. Each message sets the store's delay, and gets its counts. */
async function playServers() {
  const sandbox = await startSandbox({ delays: DELAYS });
  const objects = new Map();
  let [delay, calls, rounds, answered] = [0, 0, 0, 0];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const round = answered + 1;
    [calls, rounds] = [calls + 1, Math.max(rounds, round)];
    const body = await buffer(request);
    if (delay > 0) await sleep(delay);
    answered = Math.max(answered, round);
    if (method === 'PUT' && headers['if-none-match'] && objects.has(url)) response.writeHead(412).end();
    else if (method === 'PUT') objects.set(url, body) && response.end();
    else if (objects.has(url)) response.end(objects.get(url));
    else response.writeHead(404).end('<Error><Code>NoSuchKey</Code></Error>');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  process.on('message', (milliseconds) => {
    process.send({ calls, rounds });
    [delay, calls, rounds, answered] = [milliseconds, 0, 0, 0];
  });
  process.on('disconnect', () => sandbox.close().then(() => process.exit()));
  const login = { AWS_ACCESS_KEY_ID: 'id', AWS_SECRET_ACCESS_KEY: 'secret', CONVECT_KEY: 'passphrase' };
  process.send({ ...sandbox.env, ...login, AWS_ENDPOINT_URL: `http://127.0.0.1:${server.address().port}` });
}

async function startServers() {
  const child = fork(import.meta.filename);
  return [child, ...(await once(child, 'message'))];
}

async function measure() {
  let [child, env] = await startServers();
  const home = mkdtempSync(join(tmpdir(), 'convect-bench-'));
  const setDelay = async (milliseconds) => child.send(milliseconds) && (await once(child, 'message'))[0];

  /** Opens the state, applies each template and closes it. */
  async function up(state, templates, delay = CALL_MS) {
    await setDelay(delay);
    const started = performance.now();
    const runtime = await Runtime.open({ state, env: { ...env, XDG_STATE_HOME: home } });
    const stacks = new Stacks(runtime, localAccess(runtime));
    for (const resources of templates) {
      const files = { 'template.json': JSON.stringify({ heat_template_version: '2021-04-16', resources }) };
      const operation = await stacks.up('fleet', { input: { template: 'template.json', environments: [], files } });
      await runtime.supervisor.released(operation.id);
      const { status, reason } = await follow(stacks, operation);
      if (!status.endsWith('COMPLETE')) throw new Error(reason);
    }
    await runtime.close();
    return { seconds: Math.round(performance.now() - started) / 1000, ...(await setDelay(0)) };
  }

  if (only !== 'unchanged') {
    const fleet = fleetOf(Number(size ?? 200));
    await up('s3://bucket/fleet', [], 0);
    const shared = await up('s3://bucket/fleet', [fleet]);
    // The sandbox's network has addresses for one fleet only.
    child.disconnect();
    [child, env] = await startServers();
    const folder = await up(join(home, 'fleet'), [fleet]);
    const ratio = Number((shared.seconds / folder.seconds).toFixed(3));
    console.log({ workload: 'fleet', folder_seconds: folder.seconds, ...shared, ratio });
    if (ratio > MAX_FLEET_RATIO) process.exitCode = 1;
  }
  if (only !== 'fleet') {
    const take = (n) => ({ value: { type: 'OS::Heat::Value', properties: { value: n } } });
    await up(join(home, 'small'), [take(0)]);
    const folder = await up(join(home, 'small'), [take(0)]);
    for (const updates of [1, Number(size ?? 1000)]) {
      const takes = Array.from({ length: updates }, (_, n) => take(n));
      await up('s3://bucket/small', takes, 0);
      const shared = await up('s3://bucket/small', takes.slice(-1));
      console.log({ workload: 'unchanged', updates, folder_seconds: folder.seconds, ...shared });
      if (shared.seconds - folder.seconds > MAX_ADDED_SECONDS) process.exitCode = 1;
    }
  }
  child.disconnect();
  rmSync(home, { recursive: true });
}

await (process.send ? playServers() : measure());
