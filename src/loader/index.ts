// Gathers a template's files, from disk or from URLs.
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { type Budget, type Bundle, linkedName, type Report } from '../template/index.js';
import { gather, reasonOf, type Source } from './gather.js';
import { isRemote, resolveName } from './location.js';
import { fetchText, readGivenFile, readRegularFile } from './read.js';

export { readText } from './read.js';

export type Fetch = (url: string) => Promise<string>;

export interface BundleRequest {
  /** A path or a URL, as are the environments. */
  readonly template: string;
  readonly environments?: readonly string[];
  /** Its YAML and JSON files are environments that come first, in the order of their names. */
  readonly environmentFolder?: string;
  /** Files that are not read, since they were made in memory. */
  readonly generated?: ReadonlyMap<string, string>;
  readonly fetch?: Fetch;
  /** Stands in for the disk, as an editor's buffers do. */
  readonly readFile?: (file: string) => Promise<string>;
}

function reportUnreadable(file: string, error: unknown, report: Report): void {
  report({ file, path: [], severity: 'error', code: 'unreadable', message: `Cannot read ${file}: ${reasonOf(error)}` });
}

async function environmentsIn(folder: string | undefined, report: Report): Promise<string[]> {
  if (folder === undefined) return [];
  try {
    const names = (await readdir(folder)).filter((name) => /^[^.].*\.(ya?ml|json|env)$/.test(name));
    return names.sort().map((name) => path.join(folder, name));
  } catch (error) {
    reportUnreadable(folder, error, report);
    return [];
  }
}

/** Reads a template and its environments with all that they name. No text is changed: `links` says what names mean. */
export async function loadBundle(request: BundleRequest, report: Report): Promise<Bundle> {
  const { fetch = fetchText, readFile } = request;
  const nameOf = (given: string): string => resolveName(given) ?? given;
  const template = nameOf(request.template);
  const given = [...(await environmentsIn(request.environmentFolder, report)), ...(request.environments ?? [])];
  const environments = given.map(nameOf);
  const files = new Map(request.generated);
  for (const file of new Set([template, ...environments])) {
    if (files.has(file)) continue;
    try {
      files.set(file, await (isRemote(file) ? fetch(file) : (readFile ?? readGivenFile)(file)));
    } catch (error) {
      reportUnreadable(file, error, report);
    }
  }
  const source: Source = {
    resolve: ({ name }, from) => resolveName(name, from),
    read: (file) => (isRemote(file) ? fetch(file) : (readFile ?? readRegularFile)(file)),
  };
  return gather({ template, environments: environments.filter((file) => files.has(file)), files }, source, report);
}

/** The environments of a folder with all that they name. Each name in the result is `prefix` and a path from the folder. */
export async function loadEnvironmentFolder(
  folder: string,
  prefix: string,
  report: Report,
): Promise<Omit<Bundle, 'template'>> {
  const nameOf = (file: string): string => prefix + (isRemote(file) ? file : path.relative(folder, file));
  const fileOf = (name: string, rest = name.slice(prefix.length)): string =>
    isRemote(rest) ? rest : path.resolve(folder, rest);
  const source: Source = {
    resolve({ name }, from) {
      const file = resolveName(name, fileOf(from));
      return file && nameOf(file);
    },
    read: (name) => (isRemote(fileOf(name)) ? fetchText : readRegularFile)(fileOf(name)),
  };
  const files = new Map<string, string>();
  for (const file of await environmentsIn(folder, report)) files.set(nameOf(file), await readRegularFile(file));
  return gather({ template: folder, environments: [...files.keys()], files }, source, report);
}

/** For a service: fetches the http(s) templates that a bundle names but lacks, and never reads a local file. */
export function completeBundle(bundle: Bundle, fetch: Fetch, report: Report, budget?: Budget): Promise<Bundle> {
  const resolve: Source['resolve'] = ({ name, role }, from) => {
    const linked = linkedName(bundle, from, name);
    if (bundle.files.has(linked)) return linked;
    if (role !== 'template') return undefined;
    if (isRemote(linked)) return linked;
    return isRemote(from) ? resolveName(name, from) : undefined;
  };
  return gather(bundle, { resolve, read: fetch, budget }, report);
}
