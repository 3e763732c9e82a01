// What the checks of TOSCA templates share: the command on scratch state, and comparisons of HOT.
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { load } from 'js-yaml';
import pLimit from 'p-limit';
import { describe } from './support.js';

const COMMAND = fileURLToPath(new URL('../../bin/convect.js', import.meta.url));
export const DOCS = readFileSync(new URL('../../docs/tosca.md', import.meta.url), 'utf8');

export const state = mkdtempSync(join(tmpdir(), 'convect-tosca-'));
process.on('exit', () => rmSync(state, { recursive: true, force: true }));
const limit = pLimit(2);
const env = { PATH: process.env.PATH, CONVECT_STATE: state, OS_CLIENT_CONFIG_FILE: process.env.OS_CLIENT_CONFIG_FILE };

export async function convect(...given) {
  const { stdout } = await limit(() =>
    promisify(execFile)(process.execPath, [COMMAND, ...given, '--json'], { env }).catch((failure) => failure),
  );
  return JSON.parse(stdout);
}

export const faultsOf = ({ error, diagnostics }) => (error ? [...diagnostics.map(describe), error.message] : []);

function referencesIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return value.get_resource
    ? [value.get_resource]
    : value.get_attr
      ? [value.get_attr[0]]
      : Object.values(value).flatMap(referencesIn);
}

export const needsOf = ({ depends_on = [], properties }) => [...depends_on, ...referencesIn(properties)];
export const comesAfter = (resources, name, other) =>
  needsOf(resources[name]).some((each) => each === other || comesAfter(resources, each, other));

/** A group's member counts too. */
export function kindsOf(resources, folder) {
  return Object.values(resources).flatMap(({ type, properties }) => {
    const inner = properties?.resource?.type;
    if (!inner) return [type];
    return [
      type,
      ...(inner.endsWith('.yaml') ? kindsOf(load(readFileSync(join(folder, inner), 'utf8')).resources) : [inner]),
    ];
  });
}

export async function faultsOfSeeding(seed) {
  writeFileSync(join(state, 'seed.json'), JSON.stringify(seed));
  return faultsOf(await convect('sandbox', 'seed', join(state, 'seed.json')));
}
