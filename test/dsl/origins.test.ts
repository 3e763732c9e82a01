import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Client } from '../../src/app/index.js';
import { quoted } from '../../src/authoring/quote.js';
import { remoteRunner } from '../../src/cli/remote.js';
import { packOrigins, validate } from '../../src/runtime/index.js';
import { testInput } from '../../src/testing/cloud.js';
import { folderWith, startWorld } from '../api/support.js';
import { hot, os, param } from '../support/templates.js';

const generated = testInput(hot({ net: os('Neutron::Net', { nme: 'a' }), other: os('Neutron::Nett') }));
const from = (file, input = generated) => ({
  ...input,
  origins: {
    'template.yaml': [
      { path: [], file, line: 1, column: 1 },
      { path: ['resources', 'net', 'properties'], file, line: 3, column: 2 },
      { path: ['resources', 'net'], file, line: 2, column: 1 },
    ],
  },
});

test('a diagnostic moves to the origin with the longest path, and quotes a file of the bundle', async () => {
  const input = from('source.txt');
  const { diagnostics } = await validate({ ...input, files: { ...input.files, 'source.txt': 'one\ntwo\nthree\n' } });
  expect(diagnostics).toMatchObject([
    { file: 'source.txt', line: 1, source: 'one', message: expect.stringContaining('Nett') },
    { file: 'source.txt', line: 3, column: 2, source: 'three', message: expect.stringContaining('nme') },
  ]);
});

test('a service moves diagnostics without reading the origin, and the client quotes it', async () => {
  const file = join(folderWith({ 'app.ts': 'one\ntwo\nthree\n' }), 'app.ts');
  const { service } = await startWorld({ auth: 'none', cloud: 'sandbox' });
  const { diagnostics } = await new Client(remoteRunner(service.url, undefined)).validate(packOrigins(from(file)));
  expect(diagnostics.map(({ source }) => source)).toEqual([undefined, undefined]);
  expect(diagnostics.map(quoted).map(({ source }) => source)).toEqual(['one', 'three']);
});

test('the origin of a hidden default is not quoted', async () => {
  const file = join(folderWith({ 'app.ts': 'hunter2\n' }), 'app.ts');
  const parameters = { pin: { type: 'number', hidden: true, default: 'hunter2' } };
  const { diagnostics } = await validate(from(file, testInput(hot({}, { pin: param('pin') }, { parameters }))));
  expect(diagnostics).toMatchObject([{ file, line: 1 }]);
  expect(JSON.stringify(diagnostics.map(quoted))).not.toContain('hunter2');
});

test.each(['{', '{}', '[null, {"path": [], "line": -1}]'])('origins such as %s count as none', async (text) => {
  const { diagnostics } = await validate({
    ...generated,
    files: { ...generated.files, 'template.yaml#origins': text },
  });
  expect(diagnostics.map(({ file }) => file)).toEqual(['template.yaml', 'template.yaml']);
});
