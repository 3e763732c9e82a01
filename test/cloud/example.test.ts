import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startTarget } from '../support/target.js';
import { brief } from '../support/templates.js';

const example = readFileSync(new URL('../../examples/web.yaml', import.meta.url), 'utf8');

const LISTS = [
  ['network', '/networks', 'networks'],
  ['network', '/subnets', 'subnets'],
  ['network', '/ports', 'ports'],
  ['network', '/routers', 'routers'],
  ['network', '/security-groups', 'security_groups'],
  ['network', '/floatingips', 'floatingips'],
  ['compute', '/servers/detail', 'servers'],
  ['block-storage', '/volumes/detail', 'volumes'],
];

test('the example goes up, stays as it is, changes and comes down, and the cloud then holds nothing of it', async () => {
  await using target = await startTarget();
  const cloud = await target.session();
  const held = async (ids) => {
    const items = (
      await Promise.all(LISTS.map(([service, path, key]) => cloud.service(service).list(path, key)))
    ).flat();
    return items.filter((item) => ids.some((id) => JSON.stringify(item).includes(id)));
  };
  const idsOf = ({ resources }) => resources.map(({ physicalId }) => physicalId);

  const first = await target.up('example', example);
  expect(first.status, first.reason).toBe('CREATE_COMPLETE');
  expect(first.outputs).toEqual({
    address: expect.stringMatching(/^203\.0\.113\./),
    private_address: expect.stringMatching(/^10\.20\.0\./),
  });

  const callsSoFar = target.cloud?.calls.length;
  const [{ sequence }] = await target.stacks.events('example', { last: 1 });
  expect(await target.changes('example', example)).toEqual([]);
  expect((await target.up('example', example)).status).toBe('UPDATE_COMPLETE');
  expect((await target.stacks.events('example', { after: sequence })).filter(({ path }) => path)).toEqual([]);
  // Only the sandbox keeps a log of calls.
  if (target.cloud) expect(target.cloud.calls.slice(callsSoFar).filter(({ method }) => method !== 'GET')).toEqual([]);

  const changed = { parameters: { greeting: 'Goodbye' } };
  expect(brief(await target.changes('example', example, changed))).toEqual(['replace server', 'update attachment?']);
  const second = await target.up('example', example, changed);
  expect([second.status, second.outputs], second.reason).toEqual(['UPDATE_COMPLETE', first.outputs]);
  const { volume } = await cloud.service('block-storage').get(`/volumes/${second.resource('volume').physicalId}`);
  expect(volume.attachments).toMatchObject([{ server_id: second.resource('server').physicalId }]);

  const ids = [...idsOf(first), ...idsOf(second)];
  expect((await held(ids)).length).toBeGreaterThan(8);
  expect((await target.down('example')).status).toBe('DELETE_COMPLETE');
  expect(await held(ids)).toEqual([]);
}, 600_000);
