import { startSandbox, useCloud } from '../../src/testing/index.js';

/** Set it to a cloud of clouds.yaml to run the same tests there. `NAME-admin` must be that cloud's administrator. */
export const realCloud = process.env.CONVECT_TEST_CLOUD;

export function startTarget({ admin = false } = {}) {
  if (realCloud) return useCloud(admin ? `${realCloud}-admin` : realCloud);
  return startSandbox({ user: admin ? 'admin' : 'demo' });
}
