// No request and no stack can harm the service or another project. Each process has a heap of 1 GB.
import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { attr, hot, os, ref, until } from '../world.mjs';

const many = (count, make) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`r${n}`, make(n)]));
const grown = (value, times) => ({ str_replace: { template: '@'.repeat(times), params: { '@': value } } });

export default {
  async 'a stack of many large values fails alone'(t) {
    const service = await t.serve();
    const value = (n) => grown(grown(grown({ list_join: ['', [attr('seed', 'value'), String(n)]] }, 100), 100), 30);
    const stack = await service.create(
      'a',
      's',
      hot({
        seed: os('Heat::RandomString', { length: 100 }),
        ...many(100, (n) => os('Heat::Value', { value: value(n) })),
      }),
    );
    const ended =
      stack && (await Promise.race([service.settle(stack), service.child.done.then(() => 'the service died')]));
    assert.ok([undefined, 'CREATE_FAILED'].includes(ended), ended);
    assert.equal(await service.settle(await service.create('b', 's', hot({}))), 'CREATE_COMPLETE');
  },
  async 'slow patterns keep nobody else waiting'(t) {
    const service = await t.serve();
    const slow = () => ({
      type: 'string',
      default: `${'a'.repeat(40)}!`,
      constraints: [{ allowed_pattern: '(?=a)(a+)+$' }],
    });
    const wait = await service.worstWait(() =>
      service.call('POST', '/v1/a/validate', { template: hot({}, { parameters: many(5, slow) }) }),
    );
    assert.ok(wait < 1, `others waited ${wait.toFixed(1)} s`);
  },
  async 'a script that many members share is stored once'(t) {
    const config = Array.from({ length: 20_000 }, (_, n) => `echo ${Math.sin(n)} ${Math.cos(n)}`).join('\n');
    await t.up(
      hot({ group: os('Heat::ResourceGroup', { count: 100, resource_def: os('Heat::SoftwareConfig', { config }) }) }),
    );
    const bytes = readdirSync(t.env.CONVECT_STATE, { recursive: true }).reduce(
      (sum, name) => sum + statSync(join(t.env.CONVECT_STATE, name)).size,
      0,
    );
    assert.ok(bytes < 20 * config.length, `${Math.round(bytes / config.length)} copies`);
  },
  async 'a slow scale-out can be cancelled, and the stack then comes down'(t) {
    const service = await t.serve();
    const group = os('Heat::AutoScalingGroup', {
      min_size: 0,
      max_size: 1,
      resource: os('Heat::TestResource', { action_wait_secs: { create: 600 } }),
    });
    const grow = os('Heat::ScalingPolicy', {
      auto_scaling_group_id: ref('group'),
      adjustment_type: 'change_in_capacity',
      scaling_adjustment: 1,
    });
    const stack = await service.create('a', 's', hot({ group, grow }));
    await service.settle(stack);
    await service.call('POST', `${stack}/resources/grow/signal`);
    await until('scale-out', async () =>
      (await service.call('GET', `${stack}/resources?nested_depth=1`)).text.includes('CREATE_IN_PROGRESS'),
    );
    await t.ok(`cancel s --server ${service.origin}/v1/a`);
    await t.ok(`down s --yes --server ${service.origin}/v1/a`);
  },
  async 'a create that the cloud begins late leaves no twin'(t) {
    const service = await t.serve();
    let late;
    t.gateway = ({ method, path }, pass) => {
      if (late || method !== 'POST' || !path.endsWith('/volumes')) return undefined;
      late = new Promise((done) => setTimeout(done, 12_000)).then(pass);
      return { status: 504 };
    };
    const stack = await service.create('a', 's', hot({ data: os('Cinder::Volume', { size: 1 }) }));
    await service.settle(stack);
    await late;
    await service.call('DELETE', stack);
    await service.settle(stack);
    assert.equal((await t.read('cinder', '/volumes')).length, 0, 'a twin outlived the stack');
  },
};
