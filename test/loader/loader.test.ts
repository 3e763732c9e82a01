import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { completeBundle, loadBundle } from '../../src/loader/index.js';
import { linkedName } from '../../src/template/index.js';
import { collector } from '../template/support.js';

function folderWith(files) {
  const folder = mkdtempSync(path.join(tmpdir(), 'convect-loader-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    writeFileSync(path.join(folder, name), content);
  }
  return (name) => path.join(folder, name);
}

async function serverWith(files) {
  const server = createServer(({ url }, response) => response.writeHead(url in files ? 200 : 404).end(files[url]));
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return (name) => `http://127.0.0.1:${server.address().port}${name}`;
}

test('files are found relative to the one that names them, through cycles', async () => {
  const files = {
    'main.yaml': 'resources: {g: {properties: {resource_def: {type: lib/a.yaml}}}, p: {provider: lib/b.yml}}',
    'lib/a.yaml': 'resources: {up: {type: ../main.yaml}, f: {get_file: boot.sh}, gone: {get_file: absent}}',
    'lib/b.yml': '',
    'lib/boot.sh': '\ufeffget_file: not-followed\r\n',
    'lib/not-followed': '',
    'envs/prod.yaml': 'resource_registry: {A: OS::Heat::None, resources: {r: {B: c.yaml}}}',
    'envs/c.yaml': '',
    'global/10.yaml': '',
    'global/README': '',
  };
  const at = folderWith(files);
  const { report, problems } = collector();
  const request = { template: at('main.yaml'), environments: [at('envs/prod.yaml')], environmentFolder: at('global') };
  const bundle = await loadBundle(request, report);
  const wanted = Object.entries(files).filter(([name]) => !/not-followed|README/.test(name));
  expect(bundle.files).toEqual(new Map(wanted.map(([name, text]) => [at(name), text])));
  expect(bundle.environments).toEqual([at('global/10.yaml'), at('envs/prod.yaml')]);
  expect(linkedName(bundle, at('lib/a.yaml'), 'boot.sh')).toBe(at('lib/boot.sh'));
  expect(problems).toEqual([]);
});

test('a file beneath the current folder is named relative to it', async () => {
  const bundle = await loadBundle({ template: path.resolve('package.json') }, () => {});
  expect(bundle.template).toBe('package.json');
});

test('an unreadable root is an error, and a named file that is no text is left out', async () => {
  const at = folderWith({ 'main.yaml': '[get_file: image, get_file: .]', image: Buffer.from([0xff]) });
  const { report, errors, warnings } = collector();
  const bundle = await loadBundle({ template: at('main.yaml'), environments: [at('absent.yaml')] }, report);
  expect([...bundle.files.keys()]).toEqual([at('main.yaml')]);
  expect(errors()).toEqual([`Cannot read ${at('absent.yaml')}: there is no such file`]);
  expect(warnings()).toHaveLength(2);
});

test('a remote template brings its neighbours, and never a local file', async () => {
  const local = folderWith({ private: 'private' })('private');
  const url = await serverWith({
    '/t/main.yaml': `[type: a.yaml, get_file: "file://${local}", get_file: "${local}"]`,
    '/t/a.yaml': '',
  });
  const bundle = await loadBundle({ template: url('/t/main.yaml') }, () => {});
  expect([...bundle.files.keys()]).toEqual([url('/t/a.yaml'), url('/t/main.yaml')]);
});

test('a service fetches only the remote templates that are missing', async () => {
  const local = folderWith({ 'local.yaml': '' })('local.yaml');
  const site = 'https://templates.example';
  const files = new Map([
    ['main', `[type: "${site}/a.yaml", type: "${site}/sent.yaml", type: "${local}", get_file: "${site}/data"]`],
    [`${site}/sent.yaml`, ''],
  ]);
  const fetched = [];
  const fetch = async (url) => (fetched.push(url) === 1 ? 'type: b.yaml' : '');
  const bundle = await completeBundle({ template: 'main', environments: [], files }, fetch, () => {});
  expect(fetched).toEqual([`${site}/a.yaml`, `${site}/b.yaml`]);
  expect(bundle.files.size).toBe(4);
});

test('templates that name others without end are refused', { timeout: 20_000 }, async () => {
  const { report, errors } = collector();
  let count = 0;
  await loadBundle(
    { template: 'https://templates.example/0.yaml', fetch: async () => `type: ${++count}.yaml` },
    report,
  );
  expect(errors()).toEqual([expect.stringMatching(/limit of 10000 files/)]);
});
