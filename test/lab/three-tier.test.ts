// The example's HOT, on a real OpenStack. No server boots there, so signals are off.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { COMMAND, folderWith } from '../api/support.js';
import { realCloud } from '../support/target.js';

const EXAMPLE = fileURLToPath(new URL('../../examples/three-tier.ts', import.meta.url));
const NO_SIGNALS = 'signal_transport=NO_SIGNAL';
const PATIENCE = 600_000;

const run = async (program, ...words) => (await promisify(execFile)(program, words)).stdout;
const convect = (...words) => run(process.execPath, COMMAND, ...words);
const heat = (...words) => run('openstack', '--os-cloud', `${realCloud}-heat`, 'stack', ...words);

async function synthesized(program = EXAMPLE) {
  const file = join(folderWith(), 'three-tier.yaml');
  await convect('synth', program, '--out', file);
  return file;
}

async function outputsOnHeat(file, ...flags) {
  const name = `three-tier-${randomUUID()}`;
  onTestFinished(() => heat('delete', name, '--yes', '--wait'), PATIENCE);
  await heat('create', name, '-t', file, '--wait', ...flags);
  const { stack_status, outputs } = JSON.parse(await heat('show', name, '-f', 'json'));
  expect(stack_status).toBe('CREATE_COMPLETE');
  return Object.fromEntries(outputs.map(({ output_key, output_value }) => [output_key, output_value]));
}

test('it creates on Heat', { timeout: PATIENCE }, async () => {
  const { url } = await outputsOnHeat(await synthesized(), '--parameter', NO_SIGNALS);
  expect(url).toMatch(/^http:\/\/[\d.]+\/$/);
});

test('it creates on Convect', { timeout: PATIENCE }, async () => {
  const [file, flags] = [await synthesized(), ['--cloud', realCloud, '--state', folderWith(), '--json']];
  const name = `three-tier-${randomUUID()}`;
  onTestFinished(() => convect('down', name, '--yes', ...flags), PATIENCE);
  const stack = JSON.parse(await convect('up', name, file, '-P', NO_SIGNALS, '--listen', '127.0.0.1:18391', ...flags));
  expect(stack).toMatchObject({
    status: 'CREATE_COMPLETE',
    outputs: { url: expect.stringMatching(/^http:\/\/[\d.]+\/$/) },
  });
});

test('values of every kind cross the edge of a nested component on Heat', { timeout: PATIENCE }, async () => {
  const program = `import { component, condition, fn, OS, output, parameter, stack } from 'convect/dsl';
const echo = component(({ value, on }) => OS.Heat.Value('echo', { value }, { condition: on }).attr.value);
export default stack(() => {
  const [text, list] = [parameter.string('text', { default: 'a' }), parameter.list('list', { default: ['b', 'c'] })];
  const on = condition('on', fn.equals(text, 'a'));
  const first = echo('first', { value: fn.each(list, (item) => \`\${text}-\${item}\`), on }, { nested: true });
  output('all', echo('second', { value: [first, list.at(0), parameter.number('n', { default: 1.5 }), on] }, { nested: true }));
});`;
  const file = await synthesized(join(folderWith({ 'nested.ts': program }), 'nested.ts'));
  expect((await outputsOnHeat(file)).all).toEqual([['a-b', 'a-c'], 'b', 1.5, true]);
});
