// Each HOT template of the corpus that `validate` accepts must pass the JSON Schema that editors get.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Ajv } from 'ajv';
import { CORE_SCHEMA, load as parse, types, YAMLException } from 'js-yaml';
import { validate } from '../../dist/index.js';
import { Tally } from '../support/tally.js';
import { CORPUS, load } from './support.js';

const command = fileURLToPath(new URL('../../bin/convect.js', import.meta.url));
const printed = execFileSync(process.execPath, [command, 'schema'], { maxBuffer: Infinity });
const check = new Ajv({ strict: false }).compile(JSON.parse(printed));

const tally = new Tally();
const rows = readFileSync(`${CORPUS}verdicts.tsv`, 'utf8').trim().split('\n').slice(1);
for (const [template, environment, verdict] of rows.map((row) => row.split('\t'))) {
  const text = readFileSync(CORPUS + template, 'utf8');
  if (verdict === 'invalid' || !text.includes('heat_template_version')) continue;
  const { valid } = await validate(await load(template, environment === '-' ? undefined : environment));
  if (!valid) continue;
  try {
    // Editors read YAML 1.2, with merges.
    check(parse(text, { schema: CORE_SCHEMA.extend({ implicit: [types.merge] }), json: true }));
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    console.log(`${template} is left out, since only YAML 1.1 reads it: ${error.reason}`);
    continue;
  }
  tally.judge(template, check.errors?.map(({ instancePath, message }) => `${instancePath} ${message}`) ?? []);
}
tally.finish();
