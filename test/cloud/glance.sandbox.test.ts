// A real Glance imports only from a web server elsewhere.
import { expect, test } from 'vitest';
import { realCloud } from '../support/target.js';
import { inspector } from './services.js';
import { hot, newSandboxStack, newStack, os } from './support.js';

const location = 'http://images.invalid/disk';
const raw = { disk_format: 'raw', container_format: 'bare' };

test.skipIf(realCloud)('images are imported, changed in place and deleted', async () => {
  const stack = await newStack({ admin: true });
  const template = (isFirst) =>
    hot({
      image: os('Glance::WebImage', {
        ...raw,
        location,
        visibility: 'shared',
        protected: isFirst,
        active: isFirst,
        ...(isFirst
          ? { tags: ['a'], os_distro: 'debian', members: ['one'], extra_properties: { old: 'x', 'a/b': 1 } }
          : { tags: ['c', 'b'], members: ['two'], extra_properties: { 'a/b': 2 } }),
      }),
      old: os('Glance::Image', { ...raw, location, is_public: !isFirst, tags: [`${isFirst}`] }),
    });
  const { shown, api, pathOf, expectAllDeleted } = inspector(stack, 'image', { image: '/images', old: '/images' });
  await stack.up(template(true));
  expect(await shown('image')).toMatchObject({
    status: 'active',
    size: 1024,
    protected: true,
    os_distro: 'debian',
    old: 'x',
  });
  expect(await shown('old')).toMatchObject({ visibility: 'private' });

  expect((await stack.up(template(false))).replaced).toEqual(['old']);
  const image = await shown('image');
  expect(image).toMatchObject({ status: 'deactivated', protected: false, 'a/b': '2' });
  expect([image.old, image.os_distro, image.tags.sort()]).toEqual([undefined, undefined, ['b', 'c']]);
  expect(await api.list(`${pathOf('image')}/members`, 'members')).toMatchObject([{ member_id: 'two' }]);
  expect(await shown('old')).toMatchObject({ visibility: 'public' });

  await api.put(`${pathOf('image')}/tags/stray`);
  await api.post(`${pathOf('image')}/actions/reactivate`);
  expect(await stack.drift()).toEqual(['update image active tags']);
  await stack.repair();
  await expectAllDeleted();
});

test.skipIf(realCloud)("an import that fails gives the cloud's reason, and its image can be deleted", async () => {
  const stack = await newSandboxStack();
  let hasFailed = false;
  stack.target.cloud.intercept(({ path }) => {
    if (path.endsWith('/import')) {
      hasFailed = true;
      return { status: 202 };
    }
    if (hasFailed && path.endsWith('/tasks'))
      return { status: 200, body: { tasks: [{ status: 'failure', message: 'HTTP Error 404' }] } };
  });
  const before = stack.target.cloud.list('images').length;
  const { reason } = await stack.attempt(hot({ image: os('Glance::WebImage', { ...raw, location, protected: true }) }));
  expect(reason).toMatch(/could not be imported.*404/);
  await stack.up(hot({}));
  expect(stack.target.cloud.list('images')).toHaveLength(before);
});
