// stacks.yaml and secret inputs, through the command.
import { execFile } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../../src/testing/cloud.js';
import { COMMAND } from '../api/support.js';
import { hot, param } from '../support/templates.js';

const TEMPLATE = JSON.stringify(
  hot(
    {},
    { size: param('size'), key: param('db-key') },
    { parameters: { size: { type: 'number', default: 1 }, 'db-key': { type: 'string', hidden: true } } },
  ),
);

function project(stacks) {
  const cwd = scratchFolder();
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const write = (file, text) => writeFileSync(join(cwd, file), text);
  write('stacks.yaml', stacks);
  write('web.json', TEMPLATE);
  const convect = (line, env) =>
    new Promise((resolve) => {
      execFile(
        process.execPath,
        [COMMAND, ...line.split(' ')],
        { cwd, env: { HOME: cwd, ...env } },
        (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
    });
  return { write, convect };
}

const refusal = (text) => ({ code: 1, stderr: expect.stringContaining(text) });
const bound = (more = '') =>
  `state: state\nstacks:\n  prod: {template: web.json, cloud: sandbox${more}}\n  loose: {template: web.json}\n`;

test('stacks.yaml refuses a slip', async () => {
  const { write, convect } = project(bound());
  expect(await convect('up prud')).toMatchObject(refusal('Did you mean "prod"'));
  expect(await convect('down prod --cloud dev')).toMatchObject(refusal('binds prod to the cloud "sandbox"'));
  expect(await convect('up prod -e dev.yaml')).toMatchObject(refusal('binds prod to its environments'));
  expect(await convect('up loose -P db-key=x')).toMatchObject(refusal('No cloud is configured'));
  write('stacks.yaml', bound(', enviroments: []'));
  expect(await convect('up prod')).toMatchObject(refusal('stacks.yaml:3'));
});

test('parameters come from stacks.yaml, variables and files, and leave with their line', async () => {
  const { write, convect } = project(`\uFEFF${bound(', parameters: {size: 2}').replaceAll('\n', '\r\n')}`);
  const outputs = async () => JSON.parse((await convect('outputs prod --json')).stdout);
  expect(await convect('up prod', { CONVECT_PARAM_DB_KEY: '' })).toMatchObject(refusal('is empty'));
  const first = await convect('up prod', { CONVECT_PARAM_DB_KEY: 'sésame', CONVECT_PARAM_other: 'x' });
  expect(first.stdout).toContain('prod: CREATE_COMPLETE (in the sandbox');
  expect(await outputs()).toEqual({ size: 2, key: 'sésame' });
  write('stacks.yaml', bound());
  write('key', '\uFEFFfrom a file\r\n  \r\n');
  await convect('up prod --parameter-file db-key=key', { CONVECT_PARAM_DB_KEY: 'loses' });
  expect(await outputs()).toEqual({ size: 1, key: 'from a file' });
});
