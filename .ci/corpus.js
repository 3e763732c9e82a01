// What the checks of the corpus share.
import { fileURLToPath } from 'node:url';
import { loadInput } from '../dist/index.js';

export const CORPUS = fileURLToPath(new URL('../../shared/corpus/', import.meta.url));

async function noFetch(url) {
  throw new Error(`${url} is not fetched here.`);
}

export const load = (template, environment) =>
  loadInput(CORPUS + template, environment ? [CORPUS + environment] : [], noFetch);

export const errorsIn = (diagnostics) => diagnostics.filter(({ severity }) => severity === 'error');

export const describe = ({ file = '', line, message }) => `${file.replace(CORPUS, '')}:${line}: ${message}`;
