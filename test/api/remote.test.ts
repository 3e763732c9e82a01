import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { remoteRunner } from '../../src/cli/remote.js';
import { COMMAND, client, folderWith, hot, startWorld, value } from './support.js';

const TOKEN = 'a-token-for-the-team';

async function commandThrough(auth) {
  const { service, sandbox } = await startWorld({ auth }, { CONVECT_TOKEN: TOKEN });
  const env = { keystone: sandbox.env, token: { CONVECT_TOKEN: TOKEN }, none: {} }[auth];
  const outputs = { out: { value: { get_attr: ['a', 'value'] } } };
  const cwd = folderWith({
    'web.yaml': hot({ a: value({ get_param: 'p' }) }, { parameters: { p: { type: 'string' } }, outputs }),
  });
  return async (line) => {
    const words = [COMMAND, ...line.split(' '), '--server', service.url, '--json'];
    const { stdout } = await promisify(execFile)(process.execPath, words, { env, cwd }).catch((error) => {
      // With --json the cause is on standard output, which Node.js leaves out of its message.
      throw new Error(error.message + error.stdout);
    });
    return JSON.parse(stdout);
  };
}

test.each(['token', 'none'])('--server works with --auth %s', async (auth) => {
  const run = await commandThrough(auth);
  expect(await run('up web web.yaml -P p=one')).toMatchObject({ status: 'CREATE_COMPLETE', outputs: { out: 'one' } });
  expect((await run('down web --yes')).status).toBe('DELETE_COMPLETE');
});

test('every stack command works through a service that uses Keystone', async () => {
  const run = await commandThrough('keystone');
  await run('up web web.yaml -P p=one --tag a --timeout 5 --rollback');
  await run('snapshot create web first');
  expect((await run('plan web web.yaml -P p=two')).changes).toMatchObject([{ path: 'a' }]);
  await run('up web web.yaml -P p=two --yes');
  expect((await run('rollback web --yes')).outputs.out).toBe('one');
  const reads = [
    'list',
    'show web',
    'outputs web',
    'resources web',
    'events web --last 2',
    'history web',
    'graph web',
    'snapshot list web',
  ];
  for (const result of await Promise.all(reads.map(run))) expect(Object.keys(result).length).toBeGreaterThan(0);
  for (const line of ['suspend web', 'resume web', 'check web', 'snapshot restore web first --yes'])
    expect((await run(line)).status).toMatch(/_COMPLETE$/);
  await Promise.all(['mark-unhealthy web a --reason sick', 'protect web', 'snapshot delete web first --yes'].map(run));
  await expect(run('down web --yes')).rejects.toThrow(/protected/);
  await expect(run('cancel web')).rejects.toThrow(/nothing to cancel/);
  await run('unprotect web');
  expect((await run('down web --yes')).status).toBe('DELETE_COMPLETE');
});

test('wrong arguments are refused by name', async () => {
  const api = client((await startWorld({ auth: 'none' })).service.url);
  const target = { input: { template: 't', files: { t: JSON.stringify(hot()) } } };
  for (const [options, name] of [
    [{ timeoutMinutes: 1e12 }, 'timeoutMinutes'],
    [{ tags: ['a,b'] }, 'tags'],
  ]) {
    const { status, text } = await api.call('POST', '/convect/up', { stack: 'web', target, ...options });
    expect([status, text]).toEqual([400, expect.stringContaining(name)]);
  }
  expect((await api.call('POST', '/convect/up', { stack: 'web', target: {} })).status).toBe(400);
  expect((await api.call('POST', '/convect/up', { arguments: ['web', target] })).text).toContain('client is older');
});

test('a service of release 0.1 is named as the cause', async () => {
  const old = createServer((_request, reply) => reply.writeHead(400, { 'x-openstack-request-id': 'req-1' }).end('{}'));
  await once(old.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void old.close());
  await expect(remoteRunner(`http://127.0.0.1:${old.address().port}`)('list', {})).rejects.toThrow(
    'Upgrade the service',
  );
});
