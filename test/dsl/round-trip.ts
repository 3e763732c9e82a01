// Converts a template, synthesizes the program, and compares the two templates as parsed.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { convert } from '../../src/authoring/convert.js';
import { loadInput } from '../../src/runtime/index.js';
import { evaluate, Float, parseDocument, readTemplate } from '../../src/template/index.js';

export const compilerSettings = (root) => ({
  compilerOptions: {
    target: 'es2023',
    module: 'preserve',
    strict: true,
    noUncheckedIndexedAccess: true,
    noUnusedLocals: true,
    verbatimModuleSyntax: true,
    skipLibCheck: true,
    noEmit: true,
    types: ['node'],
    typeRoots: [join(root, 'node_modules/@types')],
    paths: Object.fromEntries(
      ['dsl', 'testing'].map((name) => [`convect/${name}`, [join(root, `src/${name}/index.ts`)]]),
    ),
  },
});

/** What the engine's own str_replace gives when each value is a description of its expression. */
function filledIn(template, params) {
  const described = new Map([...params].map(([key, value]) => [key, `\0${JSON.stringify(exact(value))}\0`]));
  const value = new Map([
    [
      'str_replace_strict',
      new Map([
        ['template', template],
        ['params', described],
      ]),
    ],
  ]);
  const outputs = new Map([['text', new Map([['value', value]])]]);
  const read = readTemplate(
    new Map([
      ['heat_template_version', '2021-04-16'],
      ['outputs', outputs],
    ]),
    '',
    () => {},
  );
  try {
    return evaluate(read.outputs.get('text').value, { template: read });
  } catch {
    return undefined;
  }
}

/** Plain data that keeps the order of keys and the kinds of numbers, but not the names of placeholders. */
function exact(value) {
  if (value instanceof Float) return { float: Object.is(value.value, -0) ? '-0' : String(value.value) };
  if (typeof value === 'bigint') return { integer: String(value) };
  if (Array.isArray(value)) return value.map(exact);
  if (!(value instanceof Map)) return value;
  const [name, argument] = value.size === 1 ? [...value][0] : [];
  if (name === 'get_param' && Array.isArray(argument) && argument.length === 1)
    return exact(new Map([[name, argument[0]]]));
  if (/^(str_replace\w*|yaql)$/.test(name) && argument instanceof Map) {
    const [template, params] = [argument.get('template'), argument.get('params')];
    const text =
      name === 'str_replace' && typeof template === 'string' && params instanceof Map && filledIn(template, params);
    return {
      [name]:
        text ||
        byName(
          [...argument].sort(([a], [b]) => a.localeCompare(b)),
          exact,
        ),
    };
  }
  return { map: [...value].map(([key, member]) => [key, exact(member)]) };
}

const byName = (map, read) => Object.fromEntries([...(map || [])].map(([key, value]) => [key, read(value, key)]));
const isNothing = (key, value) =>
  value === null || (key === 'properties' && value.size === 0) || (key === 'depends_on' && value.length === 0);
const member = (value, key) => exact(key === 'depends_on' ? [...new Set([value].flat())] : value);
const definition = (map) =>
  byName(
    [...map].filter(([key, value]) => !isNothing(key, value)),
    member,
  );

/** The order of sections, and of the things that they declare, means nothing. */
function meaningOf(text) {
  const document = parseDocument(text, '', () => {});
  return {
    ...definition(document),
    ...Object.fromEntries(
      ['parameters', 'resources', 'outputs'].map((name) => [name, byName(document.get(name), definition)]),
    ),
    conditions: byName(document.get('conditions'), exact),
  };
}

const noFetch = async () => assert.fail('Nothing is fetched here.');

/** Throws if the meaning changes, or if the program finds other files than the template. Gives the program. */
export async function roundTrip(template, program) {
  const code = await convert(template, program);
  writeFileSync(program, code);
  const [before, after] = [await loadInput(template, [], noFetch), await loadInput(program, [], noFetch)];
  assert.deepEqual(meaningOf(after.files[after.template]), meaningOf(readFileSync(template, 'utf8')));
  for (const [name, text] of Object.entries(before.files))
    if (name !== before.template) assert.equal(after.files[name], text, name);
  return code;
}
