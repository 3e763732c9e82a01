import { defineConfig } from 'vitest/config';

const onCloud = Boolean(process.env.CONVECT_TEST_CLOUD);
const onPostgres = Boolean(process.env.CONVECT_TEST_POSTGRES);

/** `npm test` leaves these out: each kills, fails or fills something, or starts a process, many times over. .ci/run has them. */
const SLOW = [
  'test/engine/{crash,limits,plan-matches-apply}.test.ts',
  'test/{updates/services.sandbox,cloud/import-services}.test.ts',
  'test/cloud/{faults,services-faults.sandbox,unique-keys.sandbox}.test.ts',
  'test/api/{budgets,isolation,keystone,operating,remote,secrets,setbacks,survival}.test.ts',
  'test/{plugins,testing,shared-state}/*.test.ts',
  'test/{teams/workflows,updates/as-in-heat,providers/registry,notices/webhooks}.test.ts',
  'test/{scaling/alarm-url,store/maintenance,adoption/import,adoption/service,adoption/terraform}.test.ts',
];

/** Vitest's own --exclude does not reach projects, so scripts give patterns here, with spaces between. */
const LEFT_OUT = process.env.CONVECT_TEST_EXCLUDE?.split(' ') ?? [];

/** These need a real OpenStack; root and Debian's packages; QEMU; a PostgreSQL server; and a browser. */
const UNAVAILABLE = [
  ...(onCloud ? [] : ['test/lab/**']),
  ...(process.env.CONVECT_TEST_GUESTS ? [] : ['test/e2e/**']),
  ...(process.env.CONVECT_TEST_BOOT ? [] : ['test/boot/**']),
  ...(onPostgres ? [] : ['test/cluster/**']),
  ...(process.env.CONVECT_TEST_BROWSER ? [] : ['test/console/**', 'test/lab/console.test.ts']),
];

const common = {
  setupFiles: onPostgres ? ['test/support/on-postgres.ts'] : [],
  // Importing the source costs seconds, so a worker does it once for all its files.
  isolate: false,
  unstubEnvs: true,
  experimental: { fsModuleCache: true },
  testTimeout: onCloud ? 240_000 : 120_000,
  // On a real cloud tests mostly wait, but more at once than this starve a small one.
  maxConcurrency: onCloud ? 3 : 2,
  hookTimeout: 120_000,
};

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    maxWorkers: onCloud ? 2 : '100%',
    projects: [
      {
        test: {
          ...common,
          name: 'quick',
          include: ['test/**/*.test.ts'],
          exclude: [...SLOW, ...UNAVAILABLE, ...LEFT_OUT],
        },
      },
      { test: { ...common, name: 'slow', include: SLOW, exclude: [...UNAVAILABLE, ...LEFT_OUT] } },
    ],
  },
});
