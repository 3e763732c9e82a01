import { afterAll } from 'vitest';
import { testInput } from '../../src/testing/cloud.js';
import { startSandbox } from '../../src/testing/index.js';
import { os } from '../support/templates.js';

export const server = (properties = {}, more = {}) =>
  os(
    'Nova::Server',
    { image: 'cirros', flavor: 'm1.tiny', networks: [{ allocate_network: 'none' }], ...properties },
    more,
  );
export const volume = (properties = {}, more = {}) => os('Cinder::Volume', { size: 1, ...properties }, more);
export const target = (template, options) => ({ input: testInput(template, options) });

/** One sandbox for all of a file's tests. Each test takes a stack name of its own. */
export async function sharedSandbox() {
  const sandbox = await startSandbox();
  afterAll(() => sandbox.close());
  let count = 0;
  return {
    sandbox,
    stacks: sandbox.stacks,
    newName: () => `stack${count++}`,
    exists: (collection, id) => sandbox.cloud.list(collection).some((each) => each.id === id),
    /** Gives the calls that changed the cloud while `work` ran. */
    async changesDuring(work) {
      const calls = [];
      const stop = sandbox.cloud.intercept(({ method, path }) => {
        if (method !== 'GET' && !path.startsWith('/identity')) calls.push(`${method} ${path}`);
      });
      await work().finally(stop);
      return calls;
    },
  };
}
