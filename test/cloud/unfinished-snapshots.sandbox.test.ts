import { describe, expect, test } from 'vitest';
import { volume as volumeType } from '../../src/resources/cinder/volume.js';
import { server as serverType } from '../../src/resources/nova/server/index.js';
import { hot, newSandboxStack, server, volume } from './support.js';

describe.each([
  ['volume', volumeType, volume(), 'backups', '/backups'],
  ['server', serverType, server(), 'images', '/action'],
])("a %s's snapshot", (_noun, type, resource, collection, startPath) => {
  /** The resource's handler, as the engine runs it for the action that started at that time. */
  async function setUp() {
    const stack = await newSandboxStack();
    await stack.up(hot({ it: resource }));
    const data = {};
    const context = {
      cloud: await stack.target.session(),
      physicalId: stack.id('it'),
      data,
      signal: new AbortController().signal,
      defaultName: () => 'marked',
      record: async (progress) => Object.assign(data, progress.data),
      async waitFor(_what, check) {
        for (;;) {
          const result = await check();
          if (result) return result;
        }
      },
    };
    const { cloud } = stack.target;
    return {
      take: (startedAt, resumed = false) => type.snapshot({ ...context, startedAt, resumed }),
      made: () => cloud.list(collection).filter(({ name }) => name.startsWith('marked')),
      /** The cloud starts the next snapshot, and gives this in place of its reply. */
      spoil(reply) {
        const stop = cloud.intercept(async ({ method, path }, proceed) => {
          if (method !== 'POST' || !path.endsWith(startPath)) return undefined;
          stop();
          await proceed();
          return reply;
        });
      },
    };
  }

  test('is made once when it is resumed, and an earlier one is not taken for it', async () => {
    const { take, made, spoil } = await setUp();
    const earlier = await take(1);
    spoil('drop');
    await expect(take(2)).rejects.toThrow();
    const [, { id }] = made();
    expect(Object.values(await take(2, true))).toEqual([id]);
    expect(await take(3, true)).not.toEqual(earlier);
    expect(made()).toHaveLength(3);
  });

  test('leaves nothing when it fails, or when another follows one that was never resumed', async () => {
    const { take, made, spoil } = await setUp();
    spoil({ status: 400, body: { badRequest: { message: 'It went wrong.', code: 400 } } });
    await expect(take(1)).rejects.toThrow('It went wrong.');
    expect(made()).toEqual([]);
    spoil('drop');
    await expect(take(2)).rejects.toThrow();
    expect(Object.values(await take(3))).toEqual(made().map(({ id }) => id));
  });
});

test('on a cloud with no backup service, a snapshot fails with the reason and the stack can be deleted', async () => {
  const stack = await newSandboxStack();
  const { target, name } = stack;
  await stack.up(hot({ disk: volume() }));
  target.cloud.intercept(async ({ method, path }, proceed) => {
    if (!path.includes('/backups/')) return undefined;
    if (method === 'DELETE')
      return {
        status: 404,
        body: { itemNotFound: { code: 404, message: 'Service cinder-backup could not be found.' } },
      };
    const reply = await proceed();
    for (const backup of reply.body.backups ?? [reply.body.backup])
      Object.assign(backup, { status: 'error', fail_reason: 'Service not found for creating backup.' });
    return reply;
  });
  expect((await target.wait(await target.stacks.takeSnapshot(name))).reason).toContain('Service not found');
});
