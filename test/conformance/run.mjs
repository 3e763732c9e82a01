#!/usr/bin/env node
// Replays cases against any server of the Heat API and compares what they see with what Heat showed. See README.md.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import pLimit from 'p-limit';
import { Tally } from '../support/tally.js';
import { observe } from './observe.mjs';

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    url: { type: 'string' },
    token: { type: 'string' },
    cases: { type: 'string', default: fileURLToPath(new URL('cases', import.meta.url)) },
    only: { type: 'string', default: '' },
    skip: { type: 'string', multiple: true, default: [] },
    jobs: { type: 'string', default: '6' },
    record: { type: 'boolean' },
  },
});
if (!flags.url) {
  console.error(
    'usage: run.mjs --url http://127.0.0.1:8004/v1/PROJECT [--token T] [--only TEXT] [--skip NAME]... [--jobs N] [--record] [GROUP...]',
  );
  process.exit(2);
}

const groups = positionals.length
  ? positionals
  : readdirSync(flags.cases)
      .filter((f) => f.endsWith('.mjs'))
      .map((f) => f.slice(0, -4));
const tally = new Tally();

function difference(seen, recorded) {
  if (!recorded || Object.keys(recorded).length === 0) return 'nothing is recorded for this case';
  const label = Object.keys({ ...recorded, ...seen }).find((key) => !isDeepStrictEqual(seen[key], recorded[key]));
  return label && `${label}\n  Heat: ${JSON.stringify(recorded[label])}\n  here: ${JSON.stringify(seen[label])}`;
}

for (const group of groups) {
  const { default: cases } = await import(pathToFileURL(resolve(flags.cases, `${group}.mjs`)));
  const recordFile = resolve(flags.cases, `${group}.json`);
  const record = existsSync(recordFile) ? JSON.parse(readFileSync(recordFile, 'utf8')) : {};
  const chosen = Object.keys(cases).filter((name) => name.includes(flags.only) && !flags.skip.includes(name));

  await pLimit(Number(flags.jobs)).map(chosen, async (name) => {
    const notes = [];
    const fault = await observe(flags, cases[name], notes).then(
      (seen) => {
        if (flags.record) record[name] = seen;
        return difference(seen, record[name]);
      },
      (error) => error.message,
    );
    const said = notes.map((note) => `said: ${note.slice(0, 300)}`);
    tally.judge(`${group}: ${name}`, fault ? [fault, ...said] : []);
  });

  if (flags.record) {
    const lines = Object.keys(cases)
      .filter((name) => record[name])
      .map((name) => `${JSON.stringify(name)}: ${JSON.stringify(record[name])}`);
    writeFileSync(recordFile, `{\n${lines.join(',\n')}\n}\n`);
  }
}

tally.finish();
process.exit();
