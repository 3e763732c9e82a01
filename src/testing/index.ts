// `convect/testing`: stacks on a fresh sandbox or on a real cloud, from any test runner.
export { type TestCloud, type TestOptions, type TestStack, type TestTemplate, useCloud } from './cloud.js';
export type { Action, Expectation, Expected, ExpectedChange } from './expectations.js';
export { type SpawnedCommand, startSandbox, type TestSandbox } from './sandbox.js';
export { checkStack, defineTests, type StackTest, type TestStep, type Tests } from './stack-test.js';
export type { FakeType, StandIn } from './stand-ins.js';
