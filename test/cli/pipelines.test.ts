import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { githubText } from '../../src/cli/pipeline-text.js';
import { MAX_MARKDOWN_BYTES, planMarkdown } from '../../src/cli/plan-markdown.js';
import { startSandbox } from '../../src/testing/index.js';

const HEAD = 'heat_template_version: 2021-04-16\n';
const run = (sandbox, ...args) => sandbox.spawn(...args).finished;

describe.concurrent('for pipelines', () => {
  test.for([
    ['my web#1.yaml', `${HEAD}resources:\n  a: {type: No::Such}`, 'my%20web%231.yaml', 3],
    ['tosca.yaml', 'tosca_definitions_version: tosca_2_0\nnonsense: 1\n', 'tosca.yaml', 2],
    ['stack.ts', 'throw new Error("no");', 'stack.ts', 1],
    ['missing.yaml', undefined, 'missing.yaml', 1],
  ])('SARIF points into %s', async ([name, text, uri, startLine], { expect }) => {
    await using sandbox = await startSandbox();
    const { code, stdout } = await run(sandbox, 'validate', text ? sandbox.write(name, text) : name, '--format=sarif');

    expect(code).toBe(1);
    const { version, runs } = JSON.parse(stdout);
    expect(version).toBe('2.1.0');
    expect(runs[0].results[0]).toMatchObject({
      level: 'error',
      locations: [{ physicalLocation: { artifactLocation: { uri }, region: { startLine } } }],
    });
  });

  test('a warning is an annotation, and no failure', async ({ expect }) => {
    await using sandbox = await startSandbox();
    const file = sandbox.write('web.yaml', `${HEAD}outputs: {mode: {value: 0644}}`);
    expect(await run(sandbox, 'validate', file, '--format', 'github')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^::warning file=web.yaml,line=2,col=25::YAML reads.*%0A.*\n$/),
    });
  });

  test('a plan in Markdown sets destruction apart, and masks secrets', async ({ expect }) => {
    await using sandbox = await startSandbox();
    const template = (length, more) => `${HEAD}parameters: {key: {type: string, hidden: true, default: hunter${length}}}
resources:
  text: {type: OS::Heat::RandomString, properties: {length: ${length}}}
  value: {type: OS::Heat::Value, properties: {value: {get_param: key}}}
  ${more}: {type: OS::Heat::None}`;
    await sandbox.up('web', template(8, 'gone'));
    const file = sandbox.write('web.yaml', template(9, '"`<img>@all\\n# x"'));
    const { code, stdout } = await run(sandbox, 'plan', 'web', file, '--format', 'markdown', '--check');

    expect(code).toBe(3);
    expect(stdout.match(/^#+ .*/gm)).toEqual([
      '### Stack `web`',
      '#### ⚠️ Replace',
      '#### ⚠️ Delete',
      '#### Update in place',
      '#### Create',
      '#### The stack',
    ]);
    expect(stdout).toContain('`length: 8 → 9` **forces replacement**');
    expect(stdout).toContain('- `` `<img>@all # x `` (');
    expect(stdout).not.toContain('hunter');
    const failed = await run(sandbox, 'plan', 'web', 'missing.yaml', '--format', 'markdown');
    expect(failed).toMatchObject({ code: 1, stdout: expect.stringMatching(/no plan.*Cannot read missing/s) });
  });

  test('bash completes commands, flags and their choices', async ({ expect }) => {
    await using sandbox = await startSandbox();
    const { stdout } = await run(sandbox, 'completion', 'bash');
    const offers = (words) => {
      const ask = `COMP_WORDS=(convect ${words}); COMP_CWORD=$((\${#COMP_WORDS[@]} - 1)); _convect; echo \${COMPREPLY[@]}`;
      return execFileSync('bash', { input: stdout + ask, encoding: 'utf8' }).trim();
    };
    const typed = ['val', 'template pu', 'up web --roll', 'validate --format s', 'plan --format = m', 'up web ""'];
    expect(typed.map(offers)).toEqual(['validate', 'publish', '--rollback', 'sarif', 'markdown', '']);
  });
});

test('neither a message nor a path can start a workflow command', () => {
  const fault = { severity: 'error', file: 'a,b::c\n.yaml', line: 1, column: 2, message: '5%0A\r\n::add-mask::x' };
  expect(githubText([fault])).toBe('::error file=a%2Cb%3A%3Ac%0A.yaml,line=1,col=2::5%250A%0D%0A::add-mask::x');
});

test('a large plan fits a comment, keeps its deletions and says what it left out', () => {
  const change = (path, action) => {
    return { path, action, type: 'T', certain: true, reason: '', properties: [{ name: 'a', after: 'é'.repeat(200) }] };
  };
  const changes = [
    ...Array.from({ length: 10_000 }, (_, index) => change(`é${index}`, 'create')),
    change('db', 'delete'),
  ];
  const text = planMarkdown('web', { changes, stack_changes: [], kept: { parameters: [], environments: [] } }, []);
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(MAX_MARKDOWN_BYTES);
  expect(text).toContain('- `db`');
  expect(text).toContain(`${changes.length - text.match(/^- /gm).length} more entries`);
});
