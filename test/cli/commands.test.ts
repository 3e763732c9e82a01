import { execFile } from 'node:child_process';
import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { describe, onTestFinished, test } from 'vitest';
import { scratchFolder } from '../../src/testing/cloud.js';
import { startSandbox } from '../../src/testing/index.js';
import { attr, hot, os, param, ref, thing } from '../support/templates.js';

const fromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const run = (sandbox, ...args) => sandbox.spawn(...args).finished;
async function json(sandbox, ...args) {
  const { code, stdout } = await run(sandbox, ...args, '--json');
  return { code, result: JSON.parse(stdout) };
}

const FAULTY = `heat_template_version: 2021-04-16
resources:
  net:
    type: OS::Neutron::Net
    properties:
      nmae: web
  port:
    type: OS::Neutron::Port
    properties:
      network: {get_resource: nett}
  a: {type: OS::Heat::None, depends_on: b}
  b: {type: OS::Heat::None, depends_on: a}
  disk:
    type: OS::Cinder::Volume
    properties: {size: large}
  server:
    type: OS::Nova::Server
    properties:
      flavor: m1.tiny
      image: ciros
      networks: [{network: private}]
      user_data: {get_file: missing.sh}
`;

describe.concurrent('the command line', () => {
  test('reports every fault at once, each with its line and source, before anything is created', async ({ expect }) => {
    await using sandbox = await startSandbox();
    const { code, result } = await json(sandbox, 'up', 'web', sandbox.write('web.yaml', FAULTY));

    expect(code).toBe(1);
    expect(result.diagnostics.map(({ file, line }) => `${file}:${line}`)).toEqual(
      [6, 10, 11, 15, 20, 22].map((line) => `web.yaml:${line}`),
    );
    expect(result.diagnostics.filter(({ source, suggestion }) => !source || !suggestion)).toEqual([]);
    expect(sandbox.cloud.calls.filter(({ method, path }) => method !== 'GET' && !path.startsWith('/identity'))).toEqual(
      [],
    );
    expect(await sandbox.stacks.list()).toEqual([]);

    const { stdout, stderr } = await run(sandbox, 'validate', 'web.yaml');
    expect(stdout).toBe('');
    expect(stderr).toContain(
      'web.yaml:6:7: error: Unknown property "nmae"\n  6 |       nmae: web\n    |       ^\n  Did you mean "name"?',
    );
    expect(stderr).not.toMatch(/\n\s+at /);
  });

  test('replaces and deletes only with --yes, and plan --check exits with 3 until it has', async ({ expect }) => {
    await using sandbox = await startSandbox();
    const { resources } = await sandbox.up('web', hot({ a: thing() }));
    const file = sandbox.write('web.yaml', hot({ a: thing({ update_replace_value: 'new' }) }));

    expect(await run(sandbox, 'plan', 'web', file, '--check')).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('update_replace_value: (not set) → "new"  (forces replacement)'),
    });
    expect(await json(sandbox, 'up', 'web', file)).toMatchObject({
      code: 1,
      result: { error: { message: expect.stringContaining('--yes') } },
    });
    expect((await run(sandbox, 'down', 'web')).code).toBe(1);
    expect((await sandbox.show('web')).resources).toEqual(resources);
    expect(await json(sandbox, 'up', 'web', file, '--yes')).toMatchObject({
      code: 0,
      result: { name: 'web', status: 'UPDATE_COMPLETE' },
    });
    expect(await json(sandbox, 'plan', 'web', file, '--check')).toMatchObject({ code: 0, result: { changes: [] } });
  });

  test('keeps a parameter until it is given again or unset, and prints exact values', async ({ expect }) => {
    await using sandbox = await startSandbox();
    const file = sandbox.write(
      'web.yaml',
      hot(
        {},
        { a: param('a'), b: param('b') },
        { parameters: { a: { type: 'number', default: 0 }, b: { type: 'string', default: '-' } } },
      ),
    );
    const outputs = async (...flags) =>
      /"outputs":(\{.*?\})/.exec((await run(sandbox, 'up', 'web', file, '--json', ...flags)).stdout)[1];

    expect(
      await outputs('-P', 'a=9007199254740993', '-e', sandbox.write('env.yaml', { parameters: { b: 'x=y' } })),
    ).toBe('{"a":9007199254740993,"b":"x=y"}');
    expect(await outputs('-P', 'a=1.0')).toBe('{"a":1.0,"b":"x=y"}');
    expect(await outputs('--unset', 'b')).toBe('{"a":1.0,"b":"-"}');
  });

  test('exits with 1 for a stack that failed or rolled back, and with 2 for wrong usage', async ({ expect }) => {
    await using sandbox = await startSandbox();
    const file = sandbox.write('web.yaml', hot({ bad: thing({ fail: true }) }));
    expect(await json(sandbox, 'up', 'web', file, '--rollback')).toMatchObject({
      code: 1,
      result: {
        name: 'web',
        status: 'ROLLBACK_COMPLETE',
        diagnostics: [],
        error: { message: expect.stringContaining('resources.bad: Test Resource failed') },
      },
    });
    expect(await json(sandbox, 'up', 'web', file, '-P', 'nonsense')).toMatchObject({
      code: 2,
      result: { error: { message: expect.stringContaining('NAME=VALUE') } },
    });
    expect(await run(sandbox, 'show', 'wbe')).toMatchObject({
      code: 1,
      stderr: 'error: There is no stack named "wbe". Did you mean "web"?\n',
    });
  });

  test('refuses a stack on any project but its own', async ({ expect }) => {
    await using sandbox = await startSandbox();
    await sandbox.up('web', hot({ net: os('Neutron::Net') }));
    expect(await run(sandbox, 'down', 'web', '--yes', '--cloud', 'sandbox-other')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('belongs to the cloud "sandbox"'),
    });
    expect((await sandbox.show('web')).status).toBe('CREATE_COMPLETE');
  });

  test('on Ctrl-C lets the call in flight finish; meanwhile a second up says who holds the stack', async ({
    expect,
  }) => {
    await using sandbox = await startSandbox();
    const template = hot({
      net: os('Neutron::Net'),
      subnet: os('Neutron::Subnet', { network: ref('net'), cidr: '10.1.0.0/24' }),
    });
    let second;
    const stop = sandbox.cloud.intercept(async ({ method, path }) => {
      if (method !== 'POST' || !path.endsWith('/networks')) return;
      stop();
      second = await sandbox.spawnUp('web', template).finished;
      void first.kill('SIGINT');
      await new Promise((resolve) => setTimeout(resolve, 500));
    });
    const first = sandbox.spawnUp('web', template);

    expect(await first.finished).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Run the same command again'),
    });
    expect(second).toMatchObject({ code: 1, stderr: expect.stringMatching(/process \d+ on .* holds it/) });
    expect((await sandbox.show('web')).resources.map(({ status }) => status)).toEqual([
      'CREATE_COMPLETE',
      'INIT_COMPLETE',
    ]);
    expect((await sandbox.up('web', template)).status).toBe('CREATE_COMPLETE');
  });

  test('cancels an operation that another process runs', async ({ expect }) => {
    await using sandbox = await startSandbox();
    const up = sandbox.spawnUp('web', hot({ slow: thing({ wait_secs: -1 }) }));
    await expect.poll(() => sandbox.stacks.list(), { timeout: 60_000 }).toHaveLength(1);
    expect(await json(sandbox, 'cancel', 'web')).toMatchObject({ code: 0, result: { status: 'CREATE_FAILED' } });
    expect(await up.finished).toMatchObject({ code: 1, stderr: expect.stringContaining('cancelled') });
  });

  test('draws a graph in which names stay text', async ({ expect }) => {
    await using sandbox = await startSandbox();
    await sandbox.up('web', hot({ 'a"]': thing(), b: thing({ value: attr('a"]', 'output') }) }));
    expect((await run(sandbox, 'graph', 'web')).stdout).toBe(
      'flowchart LR\n  n0["a#34;#93;<br>OS::Heat::TestResource"]\n  n1["b<br>OS::Heat::TestResource"]\n  n1 --> n0\n',
    );
    expect((await run(sandbox, 'graph', 'web', '--format', 'dot')).stdout).toContain('  "b" -> "a\\"]";');
  });
});

test('with no cloud configured it says that it uses the sandbox, whose contents last between commands', async ({
  expect,
}) => {
  const state = scratchFolder();
  onTestFinished(() => rmSync(state, { recursive: true }));
  const convect = (...args) =>
    promisify(execFile)(process.execPath, [fromRoot('bin/convect.js'), ...args, '--json'], {
      env: { CONVECT_STATE: state, HOME: state },
    });

  const first = await convect('up', 'web', fromRoot('examples/web.yaml'));
  expect(first.stderr).toContain('Using the sandbox');
  expect(JSON.parse((await convect('drift', 'web')).stdout).changes).toEqual([]);
  expect(JSON.parse((await convect('show', 'web')).stdout).outputs).toEqual(JSON.parse(first.stdout).outputs);
  expect(JSON.parse((await convect('resources', 'web')).stdout)).toContainEqual(
    expect.objectContaining({ path: 'server', name: 'server', type: 'OS::Nova::Server', status: 'CREATE_COMPLETE' }),
  );
  expect(JSON.parse((await convect('down', 'web', '--yes')).stdout).status).toBe('DELETE_COMPLETE');
});
