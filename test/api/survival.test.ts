import { onTestFinished } from 'vitest';
import { startSandbox } from '../../src/testing/index.js';
import { survivalTests } from './survival.js';

survivalTests(async () => {
  const sandbox = await startSandbox();
  onTestFinished(() => sandbox.close());
  return {
    flags: ['--cloud', 'sandbox-admin', '--listen', '127.0.0.1:0'],
    env: sandbox.env,
    state: sandbox.runtime.folder,
    user: sandbox.cloud.cloudConfig(),
  };
});
