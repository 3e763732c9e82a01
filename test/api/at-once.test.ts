// SQLite answers one request after another, so these find most on PostgreSQL.
import { expect, test } from 'vitest';
import { hot, network, startWorld } from './support.js';

test('marks and a protection that come at once all take effect', async () => {
  const api = await (await startWorld()).as('demo');
  const names = ['a', 'b', 'c', 'd'];
  const path = await api.create('web', hot(Object.fromEntries(names.map((name) => [name, network(name)]))));
  const resources = async () => (await api.call('GET', `${path}/resources`)).json.resources;
  const mark = (name) => api.call('PATCH', `${path}/resources/${name}`, { mark_unhealthy: true });
  const { physical_resource_id } = (await resources()).find(({ resource_name }) => resource_name === 'c');

  const replies = await Promise.all([
    ...['a', 'b', physical_resource_id].map(mark),
    api.call('POST', '/convect/protect', { stack: 'web', isProtected: true }),
  ]);

  expect(replies.filter(({ status }) => status !== 200).map(({ text }) => text)).toEqual([]);
  expect(Object.fromEntries((await resources()).map((each) => [each.resource_name, each.resource_status]))).toEqual({
    a: 'CHECK_FAILED',
    b: 'CHECK_FAILED',
    c: 'CHECK_FAILED',
    d: 'CREATE_COMPLETE',
  });
  expect((await api.call('DELETE', path)).text).toContain('protected');
});
