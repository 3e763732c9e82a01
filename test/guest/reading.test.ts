// What the tools make of their input. Nothing here is applied: test/e2e does that, in a throwaway root.
import { expect, test } from 'vitest';
import { fitted } from '../../src/guest/agent/deployment.js';
import { Field } from '../../src/guest/fields.js';
import { Http } from '../../src/guest/http.js';
import { hookOf } from '../../src/guest/hup.js';
import { parseIni } from '../../src/guest/ini.js';
import { planInit } from '../../src/guest/init/index.js';
import { amazonEndpoint } from '../../src/guest/query-api.js';

const http = new Http();
const plan = (init, sets = ['default']) =>
  planInit(new Field({ 'AWS::CloudFormation::Init': init }, 'Metadata'), sets, http).map(({ name }) => name);

test('config sets run in order, and may include each other', () => {
  const init = { configSets: { default: ['b', { ConfigSet: 'more' }], more: ['a', 'b'] }, a: {}, b: {}, config: {} };
  expect(plan(init)).toEqual(['b', 'a', 'b']);
  expect(plan(init, ['more', 'more'])).toEqual(['a', 'b', 'a', 'b']);
  expect(plan({ config: {} })).toEqual(['config']);
});

test('sets that are missing, circular or explosive are refused', () => {
  expect(() => plan({ config: {} }, ['constructor'])).toThrow('configSets.constructor does not exist');
  expect(() => plan({ configSets: { default: ['gone'] } })).toThrow('Init.gone does not exist');
  expect(() => plan({ configSets: { default: [{ ConfigSet: 'default' }] } })).toThrow('includes itself');
  const doubling = Array.from({ length: 60 }, (_, i) => [i, Array(2).fill({ ConfigSet: `${i + 1}` })]);
  expect(() => plan({ configSets: { ...Object.fromEntries(doubling), 60: [] } }, ['0'])).toThrow('more than 10000');
});

test.each([
  [{ packages: { apt: { '--purge': [] } } }, 'packages.apt has an invalid name: "--purge"'],
  [{ packages: { msi: {} } }, 'packages.msi is not a package manager'],
  [{ users: { '-o': {} } }, 'users has an invalid name'],
  [{ groups: { web: { gid: 'ten' } } }, 'groups.web.gid must be a whole number'],
  [{ sources: { '/app': 'file:///etc/passwd' } }, 'must be an HTTP or HTTPS URL'],
  [{ files: { relative: { content: '' } } }, 'files.relative must be an absolute path'],
  [{ files: { '/a': {} } }, 'needs content or a source'],
  [{ files: { '/a': { content: '', mode: 420 } } }, 'mode must be octal digits in quotes'],
  [{ files: { '/a': { content: '!', encoding: 'base64' } } }, 'content is not base64'],
  [{ files: { '/a': { source: 'https://a.invalid/', authentication: 'gone' } } }, 'Authentication.gone is missing'],
  [{ commands: { a: { cwd: '/' } } }, 'commands.a.command is required'],
  [{ commands: ['true'] }, 'commands must be a map'],
  [{ services: { systemd: { web: { enabled: 'maybe' } } } }, 'enabled must be true or false'],
])('%j is refused with its place', (config, message) => {
  expect(() => plan({ config })).toThrow(message);
});

test("a hook's action keeps its shell syntax, and may go on over lines", () => {
  const text =
    '# note\n[up]\nTriggers = post.add,post.update\npath: Resources.web.Metadata.a::b\naction=a=1; b # c\n  d\n';
  expect(hookOf('up', parseIni(text, 'hooks.conf').at('up'))).toMatchObject({
    triggers: ['post.add', 'post.update'],
    resource: 'web',
    path: 'a::b',
    action: 'a=1; b # c\nd',
  });
  expect(() => parseIni('[up]\nnonsense', 'hooks.conf')).toThrow('hooks.conf:2');
  expect(() => hookOf('up', parseIni(text.replace('Resources', 'Outputs'), 'f').at('up'))).toThrow('f.up.path must be');
});

test('a long reply keeps its outputs and the ends of its logs', () => {
  const reply = fitted({
    result: 'whole',
    deploy_stdout: `${'😀\n'.repeat(900_000)}end`,
    deploy_stderr: 'why',
    deploy_status_code: 0,
  });
  expect(Buffer.byteLength(JSON.stringify(reply))).toBeLessThanOrEqual(950_000);
  expect(reply).toMatchObject({ result: 'whole', deploy_stderr: 'why', deploy_status_code: 0 });
  expect(reply.deploy_stdout.slice(-4)).toBe('\nend');
  expect(fitted({ result: 'x'.repeat(950_000) })).toMatchObject({ deploy_status_code: 1 });
});

test("a region names Amazon's endpoint, and cannot name another host", () => {
  expect(amazonEndpoint('cn-north-1')).toBe('https://cloudformation.cn-north-1.amazonaws.com.cn/');
  expect(() => amazonEndpoint('a.invalid/')).toThrow('is not a region');
});
