// As pairs.test.ts, for the types of services.ts. CONVECT_TEST_PAIRS gives the number of pairs for each theme.
import { afterAll, expect, test } from 'vitest';
import { startSandbox, useCloud } from '../../src/testing/index.js';
import { servicePairOf, servicePictureOf, THEMES } from './services.js';

const [first, count] = [Number(process.env.CONVECT_TEST_SEED ?? 0), Number(process.env.CONVECT_TEST_PAIRS ?? 2)];
const cases = Object.keys(THEMES).flatMap((theme) =>
  Array.from({ length: count }, (_, index) => [theme, first + index]),
);

const sandbox = await startSandbox();
afterAll(() => sandbox.close());
{
  await using admin = await useCloud('sandbox-admin', { env: sandbox.env });
  const { projectId } = await (await sandbox.session()).identity();
  await (await admin.session())
    .service('network')
    .post('/bgpvpn/bgpvpns', { bgpvpn: { name: 'office', project_id: projectId } });
}

async function outcomeOf(templates, story) {
  try {
    let stack;
    for (const template of templates) {
      stack = await sandbox.up('pair', template);
      expect(`${stack.status}: ${stack.reason}`, story).toMatch(/^(CREATE|UPDATE)_COMPLETE/);
    }
    expect(await sandbox.changes('pair', templates.at(-1)), story).toEqual([]);
    expect((await sandbox.stacks.plan('pair', { repair: true })).changes, story).toEqual([]);
    return servicePictureOf(sandbox.cloud, stack.resources);
  } finally {
    expect(await sandbox.down('pair'), story).toMatchObject({ status: 'DELETE_COMPLETE' });
  }
}

test.for(cases)('%s: pair %i ends as its second template alone does', async ([theme, seed]) => {
  const { a, b, story } = servicePairOf(theme, seed);
  const before = servicePictureOf(sandbox.cloud);
  const alone = await outcomeOf([b], story);
  expect(await outcomeOf([a, b], story), story).toEqual(alone);
  expect(servicePictureOf(sandbox.cloud), story).toEqual(before);
});
