// `convect/testing`: stacks on a fresh sandbox or on a real cloud, from any test runner.
export { type TestCloud, type TestOptions, type TestStack, type TestTemplate, useCloud } from './cloud.js';
export { type SpawnedCommand, startSandbox, type TestSandbox } from './sandbox.js';
