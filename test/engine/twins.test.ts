import { expect, test } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { hot, os } from '../support/templates.js';

/** Answers the next create of a volume with `status`. The result has the cloud carry that call out after all. */
function holdBack({ cloud }, status) {
  let land;
  const stop = cloud.intercept(async ({ method, path }, proceed) => {
    if (method !== 'POST' || !path.endsWith('/volumes')) return undefined;
    stop();
    land = proceed;
    return { status, body: {} };
  });
  return () => land();
}

const volume = (more) => hot({ data: os('Cinder::Volume', { size: 1 }, more) });
const ids = ({ cloud }) => cloud.list('volumes').map(({ id }) => id);

test.for([
  ['its handler sent again', 503, false],
  ['a service sent again', 504, true],
  ['a user sent again', 504, false],
])('the twin of a create that %s goes with the next update', async ([, status, isService]) => {
  await using sandbox = await startSandbox();
  if (isService) sandbox.runtime.supervisor.retryPolicy = { pausesMs: [1], inFlightMs: 0 };
  const land = holdBack(sandbox, status);
  await sandbox.up('app', volume());
  const { physicalId } = (await sandbox.up('app', volume())).resource('data');
  await land();
  expect(ids(sandbox)).toHaveLength(2);
  await sandbox.up('app', { ...volume(), description: 'Another' });
  expect(ids(sandbox)).toEqual([physicalId]);
});

test('a delete removes the twin of a resource that has left the stack, and keeps what was retained', async () => {
  await using sandbox = await startSandbox();
  const land = holdBack(sandbox, 503);
  const { physicalId } = (await sandbox.up('app', volume({ deletion_policy: 'Retain' }))).resource('data');
  await sandbox.up('app', hot({}));
  await land();
  expect((await sandbox.down('app')).status).toBe('DELETE_COMPLETE');
  expect(ids(sandbox)).toEqual([physicalId]);
});
