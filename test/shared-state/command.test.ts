import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { COMMAND } from '../api/support.js';
import { networkNamed, startWorld } from './world.js';

let world;
beforeAll(async () => {
  world = await startWorld();
  writeFileSync(join(world.scratch, 'web.json'), JSON.stringify(networkNamed('web')));
});
afterAll(() => world.close());

function convect(env, ...words) {
  let child;
  const ended = new Promise((resolve) => {
    child = execFile(process.execPath, [COMMAND, ...words], { env, cwd: world.scratch }, (error, stdout, stderr) =>
      resolve({ isOk: !error, text: stdout + stderr }),
    );
  });
  return Object.assign(ended, { child });
}

test('a command on an empty disk finishes what a killed one began, and the state can be copied out', async () => {
  const up = ['up', 'web', 'web.json', '--yes', '--cloud', 'cloud', '--state', world.newState()];
  const doomed = await world.machine(async ({ method, path }, proceed) => {
    const answer = await proceed();
    if (method === 'POST' && path.endsWith('/networks')) victim.child.kill('SIGKILL');
    return answer;
  });
  const victim = convect(doomed, ...up);
  expect((await victim).isOk).toBe(false);
  expect(await convect(await world.machine(), ...up)).toMatchObject({ isOk: true });
  expect(await world.named('networks', 'web')).toHaveLength(1);

  mkdirSync(join(world.scratch, 'copy'));
  const env = { ...(await world.machine()), CONVECT_STATE: up.at(-1) };
  expect(await convect(env, 'db', 'copy', 'copy/convect.db')).toMatchObject({ isOk: true });
  expect((await convect({}, 'list', '--state', 'copy')).text).toMatch(/web.*CREATE_COMPLETE/);
});

test('with shared state, a job that has no cloud fails, and so does a service', async () => {
  const env = { ...(await world.machine()), CONVECT_STATE: world.newState() };
  const refusal = (text) => ({ isOk: false, text: expect.stringContaining(text) });
  expect(await convect(env, 'up', 'web', 'web.json', '--yes')).toEqual(refusal('No cloud is configured'));
  const serve = ['serve', '--auth', 'none', '--listen', '127.0.0.1:0'];
  expect(await convect(env, ...serve)).toEqual(refusal('cannot keep its state in Swift or S3'));
  expect(await convect(env, 'list', '--state', 'gs://bucket')).toEqual(refusal('starts with "gs:"'));
  expect(existsSync(join(world.scratch, 'gs:'))).toBe(false);
});
