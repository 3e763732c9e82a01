import { expect, test } from 'vitest';
import { validate } from '../../src/runtime/index.js';
import { testInput } from '../../src/testing/cloud.js';
import { startSandbox } from '../../src/testing/index.js';
import { attr, group, hot, value } from '../support/templates.js';

const chain = (length, link) =>
  Object.fromEntries(
    Array.from({ length }, (_, i) => [`r${i}`, value(i === 0 ? 'x' : link(attr(`r${i - 1}`, 'value')))]),
  );

test.for([
  ['a group that is too large', { g: group(1e9, value(1)) }, 'at most 100000 members'],
  ['groups that multiply', { g: group(1000, group(100_000, value(1))) }, 'more resources than the limit'],
  [
    'a group whose members are large together',
    { g: group(100_000, value(`%index%${'x'.repeat(10_000)}`)) },
    'members pass the limit',
  ],
  [
    'a value with too many calls',
    { v: value(Array(20_001).fill({ digest: ['md5', 'x'] })) },
    'more functions than the limit',
  ],
  ['a value that doubles at each link', chain(100, (before) => [before, before]), 'larger than the limit'],
  ['a value that deepens at each link', chain(300, (before) => [before]), 'nested deeper than the limit'],
  [
    'groups nested too deep',
    { g: Array.from({ length: 12 }).reduce((inner) => group(1, inner), value(1)) },
    'nested deeper than the limit of 10',
  ],
])('%s is refused', async ([, resources, message]) => {
  const { valid, diagnostics } = await validate(testInput(hot(resources)));
  expect([valid, diagnostics.map((each) => each.message).join()]).toEqual([false, expect.stringContaining(message)]);
});

test('a chain far longer than the call stack is deep goes up and comes down', async () => {
  await using sandbox = await startSandbox();
  const stack = await sandbox.up(
    'app',
    hot(
      chain(15_000, (before) => before),
      { last: attr('r14999', 'value') },
    ),
  );
  expect(stack.outputs).toEqual({ last: 'x' });
  expect((await sandbox.down('app')).status).toBe('DELETE_COMPLETE');
});
