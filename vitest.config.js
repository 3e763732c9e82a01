import { defineConfig } from 'vitest/config';

const onCloud = Boolean(process.env.CONVECT_TEST_CLOUD);

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // The first need a real OpenStack, and the second root and Debian's packages.
    exclude: [...(onCloud ? [] : ['test/lab/**']), ...(process.env.CONVECT_TEST_GUESTS ? [] : ['test/e2e/**'])],
    globalSetup: 'test/support/build.ts',
    testTimeout: onCloud ? 240_000 : 120_000,
    // On a real cloud tests mostly wait, but more at once than this starve a small one.
    maxConcurrency: onCloud ? 3 : 2,
    maxWorkers: onCloud ? 2 : '100%',
    hookTimeout: 120_000,
  },
});
