// Operations outlive tokens and processes. These run on the sandbox and on a real cloud.
import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { client, eventually, folderWith, hot, logIn, network, pausedAt, spawnService } from './support.js';

export function survivalTests(prepare) {
  async function interruptedCreate(interrupt) {
    const { flags, env, user, state = folderWith() } = await prepare();
    const serve = () => spawnService(['--auth', 'keystone', '--state', state, ...flags], env);
    const name = `survivor-${randomUUID()}`;
    const template = hot({ first: network(name), second: network(name, { depends_on: 'first' }) });
    const observer = await logIn(user);
    const query = { trustor_user_id: observer.userId };
    const trusts = async () =>
      (await observer.keystone.list('/OS-TRUST/trusts', 'trusts', { query })).map(({ id }) => id);
    const earlier = await trusts();
    const newTrusts = async () => (await trusts()).filter((id) => !earlier.includes(id));
    const service = await serve();
    const starter = await logIn(user);
    const starting = client(service.url, starter.token);
    const path = await starting.start(name, template, { environment: pausedAt('second') });
    await starting.paused(path);

    const { url } = (await interrupt({ service, serve, starter })) ?? service;

    const { token, session } = observer;
    const api = client(url, token);
    const networks = () => session.service('network').list('/networks', 'networks', { query: { name } });
    expect((await api.proceed(path, 'second')).status).toBe(200);
    await api.settle(path, 'CREATE_COMPLETE');
    const [made, held] = [await networks(), await newTrusts()];
    await api.remove(path);
    expect(made.map(({ project_id }) => project_id)).toEqual([starter.projectId, starter.projectId]);
    expect(await networks()).toEqual([]);
    expect(held.length).toBeGreaterThan(0);
    await eventually(newTrusts).not.toEqual(expect.arrayContaining(held));
  }

  test("a create completes although its caller's token is revoked midway", () =>
    interruptedCreate(async ({ starter }) => {
      await starter.revoke();
      const headers = { 'x-auth-token': starter.token, 'x-subject-token': starter.token };
      expect((await fetch(`${starter.authUrl}/auth/tokens`, { headers })).status).toBe(401);
    }));

  test('a create completes after the service is killed and started again', () =>
    interruptedCreate(async ({ service, serve }) => {
      await service.kill('SIGKILL');
      return serve();
    }));

  test('SIGTERM stops the service cleanly, and the next start finishes its work', () =>
    interruptedCreate(async ({ service, serve }) => {
      expect(await service.kill('SIGTERM')).toBe(0);
      const lines = service.log().trim().split('\n');
      expect(lines.map((line) => JSON.parse(line).msg).at(-1)).toBe('Stopped');
      return serve();
    }));
}
