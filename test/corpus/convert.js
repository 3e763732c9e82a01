// For each valid HOT template of the corpus, `convert` and then `synth` keep the meaning, and the program compiles.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { Tally } from '../support/tally.js';
import { CORPUS } from './support.js';

const root = fileURLToPath(new URL('../..', import.meta.url));
const tsc = join(root, 'node_modules/.bin/tsc');
await build({
  entryPoints: [join(root, 'test/dsl/round-trip.ts')],
  outfile: join(root, 'build/round-trip.js'),
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20',
});
const { compilerSettings, roundTrip } = await import('../../build/round-trip.js');

const folder = mkdtempSync(join(tmpdir(), 'convect-convert-'));
const rows = readFileSync(`${CORPUS}verdicts.tsv`, 'utf8')
  .trim()
  .split('\n')
  .map((row) => row.split('\t'));
const isHot = (template) => /^[\s{]*["']?heat_template_version/m.test(readFileSync(CORPUS + template, 'utf8'));
const templates = rows.flatMap(([template, , verdict]) => (verdict === 'valid' && isHot(template) ? template : []));

const faults = [];
for (const [index, template] of templates.entries())
  faults.push(
    await roundTrip(CORPUS + template, join(folder, `${index}.ts`)).then(
      () => [],
      ({ message }) => [message],
    ),
  );

writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(compilerSettings(root)));
const compiled = spawnSync(tsc, [], { cwd: folder, encoding: 'utf8' });
const tally = new Tally();
const errors = compiled.stdout.split('\n').filter((line) => /^\S/.test(line));
for (const line of errors) faults[Number.parseInt(line, 10)]?.push(line);
for (const [index, template] of templates.entries()) tally.judge(template, faults[index]);
if (compiled.status !== 0) tally.judge('The compiler', [`It failed in ${folder}.`, ...errors.slice(0, 3)]);
else if (!process.env.CONVECT_DEBUG) rmSync(folder, { recursive: true });
tally.finish();
