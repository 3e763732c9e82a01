import { expect, test } from 'vitest';
import { formatDiagnostic, locate } from '../../src/template/index.js';

const files = new Map(
  Object.entries({
    'main.yaml': `parameters:
  pass:
    type: string
    hidden: true
    default: hunter2
resources:
  r:
    properties:
      list: [a,
        b]
      pass: {get_param: pass}
`,
    'env.yaml': 'parameters:\n  pass: |\n    hunter2\n  size: 1\n',
    'broken.yaml': 'parameters:\n  pass: "hunter2\n',
    'main.json': '{\n\t"a": [1, {"b": null}]\n}',
  }),
);
const problem = (file, path, more) => ({ file, path, severity: 'error', message: 'Wrong', ...more });
const find = (...args) => locate([problem(...args)], files)[0];
const properties = ['resources', 'r', 'properties'];

test.each([
  ['main.yaml', [...properties, 'list', 1], false, 10, 9],
  ['main.yaml', [...properties, 'list'], true, 9, 7],
  ['main.yaml', [...properties, 'absent', 'deeper'], false, 8, 5],
  ['main.json', ['a', 1, 'b'], false, 2, 17],
  ['absent.yaml', ['a'], false, 1, 1],
])('%s at %j', (file, path, atKey, line, column) =>
  expect(find(file, path, { atKey })).toMatchObject({ line, column }),
);

test('a line that shows a hidden value is left out, and others are kept', () => {
  expect(find('main.yaml', ['parameters', 'pass', 'default']).source).toBeUndefined();
  expect(find('env.yaml', [], { position: { line: 3, column: 1 } }).source).toBeUndefined();
  expect(find('broken.yaml', [], { position: { line: 2, column: 1 } }).source).toBeUndefined();
  expect(find('env.yaml', ['parameters', 'size']).source).toBe('  size: 1');
  expect(find('main.yaml', [...properties, 'pass']).source).toContain('get_param');
});

test('diagnostics are sorted, and of equal ones the error stays', () => {
  const problems = [
    problem('main.yaml', properties, { severity: 'warning' }),
    problem('main.yaml', properties),
    problem('env.yaml', []),
  ];
  expect(locate(problems, files)).toMatchObject([{ file: 'env.yaml' }, { file: 'main.yaml', severity: 'error' }]);
});

test('a diagnostic reads like a compiler error', () => {
  const diagnostic = find('env.yaml', ['parameters', 'size'], { via: ['web', '0'], suggestion: 'Try 2.' });
  expect(formatDiagnostic(diagnostic).split('\n')).toEqual([
    'env.yaml:4:9: error: Wrong',
    '  4 |   size: 1',
    '    |         ^',
    '  in the nested stack of web/0',
    '  Try 2.',
  ]);
});
