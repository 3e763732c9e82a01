#!/usr/bin/env node
// How long does a large group take to grow by one, from the signal to the group's UPDATE_COMPLETE?
// Usage: node bench/scale.js [MEMBERS]. It exits with 1 if a signal touched any member but the new one.
import { setTimeout as sleep } from 'node:timers/promises';
import { call, create, median, withService } from './support.js';

const SIGNALS = 9;
const size = Number(process.argv[2] ?? 1000);
const resources = {
  group: {
    type: 'OS::Heat::AutoScalingGroup',
    properties: { min_size: size, max_size: size + SIGNALS, resource: { type: 'OS::Heat::RandomString' } },
  },
  grow: {
    type: 'OS::Heat::ScalingPolicy',
    properties: {
      auto_scaling_group_id: { get_resource: 'group' },
      adjustment_type: 'change_in_capacity',
      scaling_adjustment: 1,
    },
  },
};

async function grow(stack) {
  const [last] = (await call(`${stack}/events?nested_depth=1&sort_dir=desc&limit=1`)).events;
  const started = performance.now();
  await call(`${stack}/resources/grow/signal`, '{}');
  for (; ; await sleep(2)) {
    if (performance.now() - started > 20_000) throw new Error('The group did not grow.');
    const { events } = await call(`${stack}/events?nested_depth=1&sort_dir=asc&marker=${last.id}`);
    if (!events.some((each) => each.resource_name === 'group' && each.resource_status === 'UPDATE_COMPLETE')) continue;
    const touched = new Set(events.map((each) => each.resource_name).filter((name) => /^\d+$/.test(name)));
    return { milliseconds: Math.round(performance.now() - started), touched: touched.size };
  }
}

await withService(async (url) => {
  const body = JSON.stringify({ stack_name: 'scale', template: { heat_template_version: 'wallaby', resources } });
  const stack = await create(`${url}/v1/demo`, body);
  const runs = [];
  while (runs.length < SIGNALS) runs.push(await grow(stack));
  const times = runs.map(({ milliseconds }) => milliseconds);
  const touched = Math.max(...runs.map((each) => each.touched));
  console.log(JSON.stringify({ size, median_ms: median(times), max_ms: Math.max(...times), touched }));
  if (touched !== 1) process.exitCode = 1;
});
