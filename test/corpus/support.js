// The corpus is other people's templates, so it lies outside the repository. Importing this file without one skips a check.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadInput } from '../../dist/index.js';

const named = process.env.CONVECT_CORPUS;
export const CORPUS = `${resolve(named || fileURLToPath(new URL('../../../shared/corpus', import.meta.url)))}/`;

if (!existsSync(CORPUS)) {
  // A folder that was named and is missing is a mistake, and must not pass for a skip.
  console.log(`${named ? 'FAIL' : 'SKIPPED'}: there is no corpus at ${CORPUS}. CONVECT_CORPUS names its folder.`);
  process.exit(named ? 1 : 0);
}

async function noFetch(url) {
  throw new Error(`${url} is not fetched here.`);
}

export const load = (template, environment) =>
  loadInput(CORPUS + template, environment ? [CORPUS + environment] : [], noFetch);

export const errorsIn = (diagnostics) => diagnostics.filter(({ severity }) => severity === 'error');

export const describe = ({ file = '', line, message }) => `${file.replace(CORPUS, '')}:${line}: ${message}`;
