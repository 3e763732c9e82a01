import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // These need a real OpenStack.
    exclude: process.env.CONVECT_TEST_CLOUD ? [] : ['test/lab/**'],
    globalSetup: 'test/support/build.ts',
    testTimeout: 120_000,
    maxConcurrency: 2,
    hookTimeout: 120_000,
  },
});
