import { expect, test } from 'vitest';
import { client, hot, startWorld, value } from './support.js';

/** More than a page of the store, a piece of a reply, and a run that is sorted at once. */
const COUNT = 2100;
const names = Array.from({ length: COUNT }, (_, n) => `r${n}`);

async function open() {
  const { url } = (await startWorld({ auth: 'none' })).service;
  const ask = async (parameters) =>
    (await fetch(url, { method: 'POST', body: new URLSearchParams(parameters) })).text();
  return { api: client(url), ask };
}

test("a large stack's resources and events are listed whole and in order, by both APIs", async () => {
  const { api, ask } = await open();
  const shuffled = names.map((_, n) => names[(n * 11) % COUNT]);
  const path = await api.create('web', hot(Object.fromEntries(shuffled.map((name) => [name, value()]))));
  const listed = async (what, query = '') => (await api.call('GET', `${path}/${what}?${query}`)).json[what];
  const idsOf = (events) => events.map(({ id }) => id);

  expect((await listed('resources')).map(({ resource_name }) => resource_name)).toEqual(names);
  const ids = idsOf(await listed('events', 'sort_dir=asc'));
  expect(ids).toHaveLength(2 * COUNT + 2);
  expect(ids).toEqual([...new Set(ids)].sort());
  expect(idsOf(await listed('events'))).toEqual(ids.toReversed());
  for (const limit of [0, 1000, 1500])
    expect(idsOf(await listed('events', `sort_dir=asc&marker=${ids[9]}&limit=${limit}`))).toEqual(
      ids.slice(10, 10 + limit),
    );
  const byType = [ids[0], ids.at(-1), ...ids.slice(1, -1)];
  expect(idsOf(await listed('events', 'sort_keys=resource_type'))).toEqual(byType);

  const xml = await ask({ Action: 'ListStackResources', StackName: 'web' });
  expect(Array.from(xml.matchAll(/<member><LogicalResourceId>(\w+)</g), ([, name]) => name)).toEqual(names);
  expect(xml).toMatch(/<\/member><\/StackResourceSummaries>.*<\/ListStackResourcesResponse>$/);
  const json = JSON.parse(await ask({ Action: 'DescribeStackEvents', StackName: 'web', ContentType: 'JSON' }));
  const { StackEvents } = json.DescribeStackEventsResponse.DescribeStackEventsResult;
  expect(StackEvents.map(({ EventId }) => EventId)).toEqual(ids.toReversed());
});

test('an empty list of the query API is still a list', async () => {
  const { api, ask } = await open();
  await api.create('web', hot());
  const listing = { Action: 'ListStackResources', StackName: 'web' };
  expect(await ask(listing)).toContain('<StackResourceSummaries></StackResourceSummaries>');
  expect(await ask({ ...listing, ContentType: 'JSON' })).toContain('"StackResourceSummaries":[]');
});

test('a resource is found by its whole physical id, however long that is, and if it is stored encrypted', async () => {
  const { api, ask } = await open();
  const long = '😀é'.repeat(3000);
  const external = (id) => hot({ one: { type: 'OS::Heat::None', external_id: id } });
  await api.create('first', external(`${long}1`));
  await api.create('second', external(`${long}2`));
  const key = { type: 'OS::Nova::KeyPair', properties: { name: { get_param: 'name' } } };
  await api.create(
    'third',
    hot({ key }, { parameters: { name: { type: 'string', hidden: true, default: 'swordfish' } } }),
  );

  const holderOf = async (PhysicalResourceId) =>
    /<StackName>(\w+)</.exec(await ask({ Action: 'DescribeStackResources', PhysicalResourceId }))?.[1];
  const holders = await Promise.all([`${long}1`, `${long}2`, long, 'swordfish'].map(holderOf));
  expect(holders).toEqual(['first', 'second', undefined, 'third']);
});
