import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { compute, errorsOf, service, software, solved } from './support.js';

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'convect-tosca-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

const run = ({ properties }, cwd, env = {}) =>
  spawnSync('sh', ['-c', properties.config], { cwd, encoding: 'utf8', env: { PATH: process.env.PATH, ...env } });
const creating = (implementation, more = {}) =>
  service({ s: compute(), app: { ...software('s', { create: { implementation } }), ...more } });

test('an operation runs beside the files that it depends on, and leaves none behind', async () => {
  const files = {
    'ops/main.sh': '#!/bin/sh\ncat lib/a.txt a.txt "it\'s.txt"; echo "$who"; exit 3\n',
    'ops/lib/a.txt': 'é $(false)\nEND_OF_FILE\n',
    "it's.txt": 'b\n',
  };
  const implementation = { primary: 'ops/main.sh', dependencies: ['ops/lib/a.txt', "it's.txt"] };
  const { resources } = await solved(creating(implementation), { files });
  const folder = scratch();
  const stdout = `${files['ops/lib/a.txt'].repeat(2)}b\nme\n`;
  expect(run(resources.app_create_config, folder, { who: 'me' })).toMatchObject({ status: 3, stdout });
  expect(readdirSync(folder)).toEqual([]);
});

test('an operation that passes its timeout fails, and says so', async () => {
  const files = { 'slow.sh': '#!/bin/sh\nexec sleep 600\n' };
  const { resources } = await solved(creating({ primary: 'slow.sh', timeout: 1 }), { files });
  expect(run(resources.app_create_config, scratch())).toMatchObject({
    status: 124,
    stderr: 'The operation passed its timeout of 1 s.\n',
  });
});

test('a file artifact is put on the server before the first operation, which gets its path', async () => {
  const path = join(scratch(), 'etc/app.conf');
  const create = { implementation: 'run.sh', inputs: { conf: { get_artifact: ['SELF', 'conf'] } } };
  const app = {
    ...software('s', { create }),
    artifacts: { conf: { type: 'File', file: 'a.conf', deploy_path: path } },
  };
  const { resources } = await solved(service({ s: compute(), app }), { files: { 'a.conf': 'x = 1\n' } });
  expect(resources.app_create_deploy).toMatchObject({
    depends_on: ['app_files_deploy'],
    properties: { input_values: { conf: path } },
  });
  expect(run(resources.app_files_config, scratch()).status).toBe(0);
  expect(readFileSync(path, 'utf8')).toBe('x = 1\n');
});

test.each([
  ['Cannot read absent', creating({ primary: 'run.sh', dependencies: ['absent'] })],
  ['not UTF-8 text', creating({ primary: 'run.sh', dependencies: ['binary'] })],
  ['seconds above 0', creating({ primary: 'run.sh', timeout: 'soon' })],
  ['must start with /', creating('run.sh', { artifacts: { a: { file: 'run.sh', deploy_path: 'etc' } } })],
])('bad input is refused: %s', async (text, template) => {
  expect((await errorsOf(template, { files: { binary: 'a\0b' } }))[0].message).toContain(text);
});

const serving = (nodes = {}) =>
  service({
    s: compute(),
    web: {
      ...software('s'),
      type: 'WebServer',
      capabilities: {
        data_endpoint: { properties: { protocol: 'https', network_name: 'PUBLIC' } },
        admin_endpoint: { properties: { port: 8443 } },
      },
    },
    ...nodes,
  });
const tcp = (port, remote_ip_prefix) => ({
  protocol: 'tcp',
  port_range_min: port,
  port_range_max: port,
  remote_ip_prefix,
});
const GROUPS = ['default', { get_resource: 's_security_group' }];

test("a public endpoint is open to all, and a private one only to the template's own network", async () => {
  const alone = (await solved(serving())).resources;
  expect(alone.s_security_group.properties.rules).toEqual([tcp(443, '0.0.0.0/0')]);
  expect(alone.s.properties.security_groups).toEqual(GROUPS);
  const net = { type: 'Network', properties: { cidr: '10.1.0.0/24' } };
  const { resources } = await solved(
    serving({ net, port: { type: 'Port', requirements: [{ link: 'net' }, { binding: 's' }] } }),
  );
  expect(resources.s_security_group.properties.rules).toEqual([tcp(443, '0.0.0.0/0'), tcp(8443, '10.1.0.0/24')]);
  expect(resources.port.properties.security_groups).toEqual(GROUPS);
});

test('a stack that was made with no groups gets none until its user asks, and one with groups keeps them', async () => {
  const earlier = { 's.flavor': 'tiny' };
  const groupOf = async (options) => (await solved(serving(), options)).resources.s_security_group;
  expect(await groupOf({ earlier })).toBeUndefined();
  expect(await groupOf({ earlier, inputs: { open_endpoints: 'true' } })).toBeDefined();
  expect(await groupOf({ earlier: (await solved(serving())).choices })).toBeDefined();
});

test.each([
  ['site.yaml', 'ansible-playbook', 'cat .inputs.json', { tosca_inputs: { who: 'me' } }, '{"who":"me"}'],
  ['site.pp', 'puppet', 'printf %s "$FACTER_who"; exit 2', { FACTER_who: 'me' }, 'me'],
])('%s with a timeout still goes to %s, with its inputs', async (primary, tool, body, values, stdout) => {
  const create = { implementation: { primary, timeout: 60 }, inputs: { who: 'me' } };
  const { resources } = await solved(service({ s: compute(), app: software('s', { create }) }), {
    files: { [primary]: '# empty\n' },
  });
  expect(resources.app_create_deploy.properties.input_values).toEqual(values);
  const folder = scratch();
  writeFileSync(join(folder, tool), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  const texts = Object.entries(values).map(([name, value]) => [
    name,
    typeof value === 'string' ? value : JSON.stringify(value),
  ]);
  const env = { ...Object.fromEntries(texts), heat_outputs_path: folder, PATH: `${folder}:${process.env.PATH}` };
  expect(run(resources.app_create_config, folder, env)).toMatchObject({ status: 0, stdout });
});
