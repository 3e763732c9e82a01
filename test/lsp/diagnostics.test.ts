import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { edited, editor, folderWith, HEAD } from './support.js';

async function marked(open, text, name) {
  const found = await open(text, name).diagnostics();
  return found.map(({ range }) => edited(text, [{ range, newText: '‸' }]).split(/\r?\n/)[range.start.line]);
}

test('a fault is marked on its word, after a byte order mark and astral characters', async () => {
  const line = '{"heat_template_version": "wallaby", "resources": {"😀é": {"type": "No::Such"}}}';
  expect(await marked(editor(), `\ufeff${line}`)).toEqual([`\ufeff${line.replace('"No::Such"', '‸')}`]);
  const yaml = `${HEAD}resources:\n  😀: {type: No::Such}\n`.replaceAll('\n', '\r\n');
  expect(await marked(editor(), yaml)).toEqual(['  😀: {type: ‸}']);
});

test("a nested template's fault shows where it is used, and its buffer counts before its file", async () => {
  const open = editor({ 'child.yaml': `${HEAD}resources: {a: {type: No::Such}}` });
  const parent = `${HEAD}resources:\n  child: {type: child.yaml}\n`;
  expect(await marked(open, parent)).toEqual(['  child: {type: ‸}']);
  expect((await open(parent).diagnostics())[0].message).toMatch(/^child.yaml:2: .*No::Such/);
  open(HEAD, 'child.yaml');
  expect(await marked(open, parent)).toEqual([]);
});

test('types come from an environment nearby, or from the one that is named', async () => {
  const files = {
    'lib/child.yaml': `${HEAD}resources: {a: {type: My::Inner}}`,
    'a.yaml': 'parameters: {other: 1}\nresource_registry: {My::Child: lib/child.yaml}',
    'environments/b.yaml': 'resource_registry: {My::Inner: OS::Heat::None}',
    'unrelated.yaml': 'resource_registry: {My::Other: missing.yaml}',
  };
  const text = `${HEAD}resources: {a: {type: My::Child}}`;
  expect(await editor(files)(text, 'app/main.yaml').diagnostics()).toEqual([]);
  expect(await marked(editor(files, ['unrelated.yaml']), text)).toEqual(['resources: {a: {type: ‸}}']);
  expect(await marked(editor(), 'resource_registry: {}\nparamters: {}')).toEqual(['‸: {}']);
});

test.each([
  'services:\n  web: {image: [',
  'resources:\n  a: {type: 1}',
  'kind: ConfigMap\ndata:\n  t: |\n    heat_template_version: 1\n---\nkind: Pod',
  '{"name": "x", "nested": {"heat_template_version": 1}}',
  '',
])('other YAML gets no diagnostics: %j', async (text) => {
  expect(await editor()(text).diagnostics()).toEqual([]);
});

test('no URL is fetched and no program runs', async () => {
  const requests = [];
  const server = createServer((request, response) => response.end(String(requests.push(request.url))));
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => void server.close());
  const url = `http://127.0.0.1:${server.address().port}`;
  const trace = join(folderWith(), 'ran');
  const program = `import fs from 'node:fs';\nfs.writeFileSync(${JSON.stringify(trace)}, \`\n${HEAD}\`);`;
  const open = editor({ 'stack.ts': program });

  const remote = `${HEAD}resources:\n  a: {type: ${url}/a.yaml}\noutputs:\n  b: {value: {get_file: ${url}/b}}`;
  expect((await open(remote).diagnostics()).map(({ severity }) => severity)).toEqual([3, 3]);
  expect(await open(program, 'stack.ts').diagnostics()).toEqual([]);
  await open(`${HEAD}resources: {a: {type: T, provider: stack.ts}}`).diagnostics();
  expect([requests, existsSync(trace)]).toEqual([[], false]);
});

test('no cut or mutation of a template makes any request fail', async () => {
  const samples = ['examples/web.yaml', 'examples/providers/app.yaml', 'templates/vpc.yaml'].map((file) =>
    readFileSync(new URL(`../../${file}`, import.meta.url), 'utf8'),
  );
  const resource = { Type: 'AWS::EC2::EIP', Properties: { InstanceId: { 'Fn::Sub': '${P} ${R.x}' } } };
  const cfn = { AWSTemplateFormatVersion: '2010-09-09', Parameters: { P: {} }, Resources: { R: resource } };
  const pieces = [...'{}[]:,"\'#&*!|>-?\n\r\t \0é😀\ufeff', '', '\n---\n', '<<: ', '__proto__', ' type: main.yaml\n'];
  const mutation = fc.tuple(fc.nat(), fc.constantFrom(0, 1, 5, 40, 9999), fc.constantFrom(...pieces));
  const open = editor();
  const property = fc.asyncProperty(
    fc.constantFrom(...samples, JSON.stringify(cfn, null, 2)),
    fc.array(mutation, { maxLength: 4 }),
    fc.array(fc.nat(), { minLength: 3, maxLength: 3 }),
    async (sample, mutations, cursors) => {
      const splice = (text, [at, cut, piece]) =>
        text.slice(0, at % (text.length + 1)) + piece + text.slice((at % (text.length + 1)) + cut);
      const text = mutations.reduce(splice, sample);
      for (const { range } of await open(text).diagnostics()) expect(range.start.line).toBeGreaterThanOrEqual(0);
      for (const at of [...cursors, ...mutations.map(([at]) => at)]) {
        const file = open(splice(text, [at, 0, '‸']));
        expect(file.labels().join()).not.toContain('\ue000');
        for (const ask of [file.hover, file.definition, file.references]) ask();
        try {
          file.rename('renamed');
        } catch (error) {
          expect(error.message).toMatch(/syntax error|something else/);
        }
      }
    },
  );
  await fc.assert(property, { seed: 12, numRuns: 120 });
});
