// A rollback after a delete that a real service refuses by its own rules.
import { expect, test } from 'vitest';
import { hot, newStack, os, unique } from './support.js';

async function expectCalledOff(stack, it) {
  const id = stack.id('it');
  const { status, reason } = await stack.attempt(hot({}), { rollback: true });
  expect([status, stack.id('it')], reason).toEqual(['ROLLBACK_COMPLETE', id]);
  expect(await stack.target.changes(stack.name, hot({ it }))).toEqual([]);
}

test('a protected image stays', async () => {
  const stack = await newStack();
  const image = (isProtected) =>
    os('Glance::UploadedImage', { disk_format: 'raw', container_format: 'bare', data: 'b25l', protected: isProtected });
  await stack.up(hot({ it: image(true) }));
  await expectCalledOff(stack, image(true));
  expect((await stack.up(hot({ it: image(false) }))).replaced).toEqual([]);
});

test('a container that is not empty stays, with its objects', async () => {
  const stack = await newStack();
  const [name, swift] = [unique(), stack.service('object-store')];
  const container = os('Swift::Container', { name });
  await stack.up(hot({ it: container }));
  await swift.request('PUT', `/${name}/note`, { body: 'kept' });
  await expectCalledOff(stack, container);
  expect(await swift.get(`/${name}`, { query: { format: 'json' } })).toMatchObject([{ name: 'note' }]);
  await swift.delete(`/${name}/note`);
});
