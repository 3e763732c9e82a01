// Updates are path-independent: A and then B leaves the cloud as B alone does.
// CONVECT_TEST_PAIRS=2000 makes it a long run, and CONVECT_TEST_SEED gives the first seed. With CONVECT_TEST_CLOUD, the
// same pairs are replayed on that cloud, and must end as they do on the sandbox.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { censusOf } from '../support/census.js';
import { realCloud, startTarget } from '../support/target.js';
import { pairOf } from './generator.js';
import { documentsOf, pictureOf } from './picture.js';

const [first, count] = [Number(process.env.CONVECT_TEST_SEED ?? 0), Number(process.env.CONVECT_TEST_PAIRS ?? 16)];
/** Seeds that have found a fault. A run that gives no seed or count takes them too. */
const REGRESSIONS =
  process.env.CONVECT_TEST_SEED || process.env.CONVECT_TEST_PAIRS ? [] : [22, 101, 209, 253, 330, 574, 825, 1505];
const seeds = [...Array.from({ length: count }, (_, index) => first + index), ...REGRESSIONS];

let sandbox;
let cloud;
beforeAll(async () => {
  sandbox = await startSandbox();
  cloud = realCloud && (await startTarget());
});
afterAll(() => Promise.all([sandbox.close(), cloud?.close()]));

/** Applies the templates in turn, and gives the picture of the cloud after the last. Nothing may be left afterwards. */
async function outcomeOf(target, name, templates, story) {
  const session = await target.session();
  const everMade = [];
  let stack;
  let picture;
  let deleted;
  try {
    for (const template of templates) {
      stack = await target.up(name, template);
      everMade.push(...stack.resources);
      expect(`${stack.status}: ${stack.reason}`, story).toMatch(/^(CREATE|UPDATE)_COMPLETE/);
    }
    if (templates.length > 1) {
      expect(await target.changes(name, templates.at(-1)), story).toEqual([]);
      expect(await target.stacks.plan(name, { repair: true }), story).toMatchObject({ valid: true, changes: [] });
    }
    picture = await pictureOf(session, stack, templates.at(-1));
  } finally {
    deleted = stack && (await target.down(name));
  }
  expect(deleted, story).toMatchObject({ status: 'DELETE_COMPLETE' });
  if (target === cloud) expect(await documentsOf(session, everMade), story).toEqual([]);
  return picture;
}

test.skipIf(realCloud).for(seeds)('pair %i ends as its second template alone does', async (seed) => {
  const { a, b, story } = pairOf(seed);
  // Neutron makes a project's default security group when it is first asked for.
  await (await sandbox.session()).service('network').list('/security-groups', 'security_groups');
  const before = censusOf(sandbox.cloud);
  const alone = await outcomeOf(sandbox, `alone-${seed}`, [b], story);
  expect(await outcomeOf(sandbox, `pair-${seed}`, [a, b], story), story).toEqual(alone);
  expect(censusOf(sandbox.cloud), story).toEqual(before);
});

test.runIf(realCloud).concurrent.for(seeds)('pair %i ends on the cloud as it does on the sandbox', async (seed) => {
  const { a, b, story } = pairOf(seed);
  const expected = await outcomeOf(sandbox, `pair-${seed}`, [a, b], story);
  expect(await outcomeOf(cloud, `pair-${seed}-${process.pid}`, [a, b], story), story).toEqual(expected);
});
