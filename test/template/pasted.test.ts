import { expect, test } from 'vitest';
import { validate } from '../../src/runtime/index.js';

test('a no-break space that was pasted after a key is named, with its line', async () => {
  const files = { 'a.yaml': 'heat_template_version:\u00a02021-04-16\ndescription: x\n' };
  const { diagnostics } = await validate({ template: 'a.yaml', files });
  expect(diagnostics).toMatchObject([{ suggestion: expect.stringContaining('Line 1 has a no-break space') }]);
});
