import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { CORE_SCHEMA, load } from 'js-yaml';
import { expect, test } from 'vitest';
import { jsonSchema } from '../../src/lsp/json-schema.js';
import { builtins, HEAD } from './support.js';

const check = new Ajv({ strict: false, code: { optimize: false } }).compile(
  JSON.parse(JSON.stringify(jsonSchema(builtins))),
);
const faultsOf = (text) => (check(load(text, { schema: CORE_SCHEMA })) ? [] : check.errors);

test('the examples pass the schema', () => {
  const folder = new URL('../../examples/', import.meta.url);
  const templates = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.yaml'))
    .map((name) => readFileSync(new URL(name, folder), 'utf8'))
    .filter((text) => /^heat_template_version/m.test(text));
  expect(templates.length).toBeGreaterThan(3);
  expect(templates.flatMap(faultsOf)).toEqual([]);
});

test.each([
  ['properties: {flavour: a}', 'additionalProperties'],
  ['properties: {networks: [{subnett: a}]}', 'additionalProperties'],
  ['properties: {networks: a}', 'type'],
  ['properties: {name: {get_parm: a}}', 'type'],
  ['properties: {user_data_format: RAWW}', 'enum'],
  ['depends: a', 'additionalProperties'],
])('the schema refuses %s', (text, keyword) => {
  expect(faultsOf(`${HEAD}resources: {a: {type: OS::Nova::Server, ${text}}}`)[0]).toMatchObject({ keyword });
});
