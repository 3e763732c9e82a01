import { expect, test } from 'vitest';
import { unlessGone } from '../../src/openstack/index.js';
import { attr, hot, newStack, os, unique } from './support.js';

test('a container has its headers, shows drift in them, and is purged', async () => {
  const stack = await newStack();
  const swift = stack.service('object-store');
  const key = unique();
  const properties = {
    name: `${key} ü?`,
    'X-Container-Read': '.r:*, .rlistings',
    'X-Container-Meta': { 'Web-Index': 'índex.html', Public: true },
    'X-Account-Meta': { [key]: 'set' },
    PurgeOnDelete: true,
  };
  const path = `/${encodeURIComponent(properties.name)}`;
  const { outputs } = await stack.up(
    hot(
      { box: os('Swift::Container', properties) },
      { url: attr('box', 'WebsiteURL'), head: attr('box', 'HeadContainer'), count: attr('box', 'ObjectCount') },
    ),
  );
  expect(outputs).toMatchObject({
    url: (await swift.url()) + path,
    head: { 'x-container-meta-web-index': 'índex.html', 'x-container-meta-public': 'True' },
    count: 0,
  });
  expect((await swift.request('HEAD', '')).headers[`x-account-meta-${key}`]).toBe('set');

  await swift.request('POST', path, { headers: { 'x-container-read': '.r:example.org' } });
  expect(await stack.drift()).toEqual(['update box X-Container-Read']);
  for (const object of ['a', 'folder/b%20c']) await swift.request('PUT', `${path}/${object}`, { body: 'data' });
  await stack.repair();
  await stack.up(
    hot({
      box: os('Swift::Container', { ...properties, 'X-Container-Read': '', 'X-Container-Meta': { public: 'no' } }),
    }),
  );
  const { headers } = await swift.request('HEAD', path);
  expect(Object.entries(headers).filter(([name]) => /^x-container-(meta|read)/.test(name))).toEqual([
    ['x-container-meta-public', 'no'],
  ]);
  expect(await swift.get(path, { query: { format: 'json' } })).toHaveLength(2);

  await stack.up(hot({}));
  expect(await unlessGone(swift.request('HEAD', path))).toBeUndefined();
  await swift.request('POST', '', { headers: { [`x-remove-account-meta-${key}`]: 'x' } });
});

test("neither somebody else's container nor objects are lost", async () => {
  const stack = await newStack();
  const swift = stack.service('object-store');
  const name = unique();
  const template = hot({ box: os('Swift::Container', { name }) });
  await swift.request('PUT', `/${name}`);
  expect((await stack.attempt(template)).reason).toContain('already exists');
  await stack.up(hot({}));
  await swift.delete(`/${name}`);

  await stack.up(template);
  await swift.request('PUT', `/${name}/keep`, { body: 'data' });
  expect((await stack.attempt(hot({}))).reason).toContain('is not empty');
  await swift.delete(`/${name}/keep`);
});
