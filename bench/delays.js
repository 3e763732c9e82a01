#!/usr/bin/env node
// Servers with ports and volumes, on a sandbox that is as slow as a real cloud: how near the critical path is the time?
// Usage: node bench/delays.js [SERVERS]. It exits with 1 if the target is missed.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { startSandbox, useCloud } from 'convect/testing';
import { DELAYS as delays, fleetOf } from './fleet.js';

const MAX_RATIO = 1.05;
const servers = Number(process.argv[2] ?? 200);

// A port is made; a server is asked for, boots and is seen to be up; its volume is attached and is seen to be.
const criticalPath = delays.request + (2 * delays.request + delays.server) + (2 * delays.request + delays.attachment);

const resources = fleetOf(servers);

/** In a process of its own, as a real cloud takes none of the engine's time. */
async function playCloud() {
  const sandbox = await startSandbox({ delays });
  process.send(sandbox.env);
  await once(process, 'message');
  process.send(sandbox.cloud.calls.length);
  await sandbox.close();
}

async function measure() {
  const child = fork(import.meta.filename);
  const [env] = await once(child, 'message');
  const cloud = await useCloud('sandbox', { env });
  const started = performance.now();
  const { status, reason } = await cloud.up('fleet', { heat_template_version: '2021-04-16', resources });
  const elapsed = performance.now() - started;
  child.send('done');
  const [calls] = await once(child, 'message');
  await cloud.runtime.close();
  rmSync(cloud.runtime.folder, { recursive: true });
  if (status !== 'CREATE_COMPLETE') throw new Error(reason);
  console.log({
    seconds: Math.round(elapsed / 10) / 100,
    critical_path_seconds: criticalPath / 1000,
    ratio: Number((elapsed / criticalPath).toFixed(3)),
    calls_per_resource: Number((calls / (4 * servers)).toFixed(2)),
  });
  if (elapsed / criticalPath > MAX_RATIO) process.exitCode = 1;
}

await (process.send ? playCloud() : measure());
