import { defineConfig } from 'vitest/config';

const onCloud = Boolean(process.env.CONVECT_TEST_CLOUD);
const onPostgres = Boolean(process.env.CONVECT_TEST_POSTGRES);

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // These need a real OpenStack; root and Debian's packages; a PostgreSQL server; and Chromium.
    exclude: [
      ...(onCloud ? [] : ['test/lab/**']),
      ...(process.env.CONVECT_TEST_GUESTS ? [] : ['test/e2e/**']),
      ...(onPostgres ? [] : ['test/cluster/**']),
      ...(process.env.CONVECT_TEST_BROWSER ? [] : ['test/console/**']),
    ],
    setupFiles: onPostgres ? ['test/support/on-postgres.ts'] : [],
    // Importing the source costs seconds, so a worker does it once for all its files.
    isolate: false,
    unstubEnvs: true,
    experimental: { fsModuleCache: true },
    globalSetup: 'test/support/build.ts',
    testTimeout: onCloud ? 240_000 : 120_000,
    // On a real cloud tests mostly wait, but more at once than this starve a small one.
    maxConcurrency: onCloud ? 3 : 2,
    maxWorkers: onCloud ? 2 : '100%',
    hookTimeout: 120_000,
  },
});
