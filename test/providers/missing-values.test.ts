import { expect, test } from 'vitest';
import { validate } from '../../src/runtime/index.js';
import { testInput } from '../../src/testing/cloud.js';
import { startSandbox } from '../../src/testing/index.js';
import { hot } from '../support/templates.js';

test("a nested template's parameter with no value is a warning in validate, and an error in a plan", async () => {
  const template = hot({ inner: { type: 'inner.yaml' } });
  const files = { 'inner.yaml': hot({}, {}, { parameters: { password: { type: 'string' } } }) };
  const found = (severity) => [{ severity, message: expect.stringContaining('"password" needs a value') }];
  expect(await validate(testInput(template, { files }))).toMatchObject({ valid: true, diagnostics: found('warning') });

  await using sandbox = await startSandbox();
  expect(await sandbox.plan('web', template, { files })).toMatchObject({ valid: false, diagnostics: found('error') });
});
