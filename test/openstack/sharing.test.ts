import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/openstack/index.js';

/** A cloud whose calls wait until the test answers them. A token is its project's id. */
async function startCloud() {
  const held = [];
  const server = createServer(async (request, response) => {
    if (!request.url.endsWith('/auth/tokens')) {
      if (!request.url.includes('/things')) return response.writeHead(404).end('{}');
      return held.push({ project: request.headers['x-auth-token'], answer: () => response.end('{"things": []}') });
    }
    const id = JSON.parse(Buffer.concat(await request.toArray())).auth.scope.project.id;
    const catalog = [{ type: 'network', endpoints: [{ interface: 'public', url: `${url}/v2.0` }] }];
    response.writeHead(201, { 'x-subject-token': id });
    response.end(JSON.stringify({ token: { user: { id: 'u' }, project: { id }, catalog } }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  async function logIn(project_id) {
    const auth = { auth_url: `${url}/v3`, user_id: 'u', password: 'secret', project_id };
    const session = connect({ name: 'mock', auth, concurrency: 4 });
    onTestFinished(() => session.close());
    await session.endpoint('network');
    return session.service('network');
  }
  return { held, logIn };
}

test('all logins share one limit of calls, and a free place goes to the project that holds the fewest', async () => {
  const { held, logIn } = await startCloud();
  const [first, second, quiet] = await Promise.all(['busy', 'busy', 'quiet'].map(logIn));
  const calls = [first, second].flatMap((service) => Array.from({ length: 6 }, () => service.get('/things')));
  await expect.poll(() => held.length).toBe(4);
  calls.push(quiet.get('/things'));
  for (let answered = 0; answered < calls.length; answered++) {
    await expect.poll(() => held.length, { interval: 5 }).toBe(Math.min(answered + 4, calls.length));
    held[answered].answer();
  }
  await Promise.all(calls);
  expect(held.findIndex(({ project }) => project === 'quiet')).toBe(4);
});
