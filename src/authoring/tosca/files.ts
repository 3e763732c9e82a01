// Finds a TOSCA template and its files: on disk, at URLs or in an archive.

import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import path from 'node:path';
import { Refusal } from '../../engine/index.js';
import { reasonOf } from '../../loader/gather.js';
import type { Fetch } from '../../loader/index.js';
import type { StackInput } from '../../loader/input.js';
import { isRemote, resolveName } from '../../loader/location.js';
import { fetchText, readRegularFile } from '../../loader/read.js';
import type { Files, Request } from '../../tosca/index.js';
import { loadInput } from '../load-input.js';
import { Archive, isArchiveName } from './csar.js';

export interface ToscaSource extends Pick<Request, 'file' | 'text' | 'files' | 'substitutes'> {
  /** Holds the environments and their files. */
  readonly input: Omit<StackInput, 'template'>;
}

export interface SourceOptions {
  readonly environments?: readonly string[];
  /** Folders of profiles, and of templates that may stand in for abstract nodes. */
  readonly libraries?: readonly string[];
  readonly fetch?: Fetch;
}

const YAML = /\.ya?ml$/;

function isTosca(text: string): boolean {
  if (!text.includes('tosca_definitions_version')) return false;
  const isAtTop = /^\uFEFF?["']?tosca_definitions_version/m.test(text);
  return isAtTop || !/heat_template_version|(AWS|Heat)TemplateFormatVersion/.test(text);
}

function refuse(file: string, error: unknown): never {
  const message = `Cannot read ${file}: ${reasonOf(error)}`;
  throw new Refusal('invalid', message, [{ severity: 'error', message, file, line: 1, column: 1 }]);
}

async function yamlFilesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { recursive: true }).catch((error) => refuse(folder, error));
  return entries
    .filter((name) => YAML.test(name))
    .sort()
    .flatMap((name) => resolveName(path.resolve(folder, name)) ?? []);
}

/** The nearest folder named `profiles`, beside the file or above it. */
function profilesNear(file: string): string[] {
  for (let folder = path.resolve(file); !isRemote(file) && folder !== path.dirname(folder); ) {
    folder = path.dirname(folder);
    if (existsSync(path.join(folder, 'profiles'))) return [path.join(folder, 'profiles')];
  }
  return [];
}

async function sourceOf(
  template: string,
  archive: Archive | undefined,
  options: SourceOptions,
): Promise<Pick<ToscaSource, 'files' | 'substitutes'>> {
  const { libraries = [], fetch = fetchText } = options;
  const prefix = `${template}/`;
  const isInside = (file: string): boolean => archive !== undefined && file.startsWith(prefix);
  async function read(file: string): Promise<string> {
    try {
      if (archive && isInside(file)) return archive.read(file.slice(prefix.length));
      return await (isRemote(file) ? fetch(file) : readRegularFile(file));
    } catch (error) {
      throw new Error(reasonOf(error));
    }
  }
  function resolve(name: string, from: string): string | undefined {
    if (isRemote(name) || !isInside(from)) return resolveName(name, from);
    const inner = path.posix.join(name.startsWith('/') ? '.' : path.posix.dirname(from.slice(prefix.length)), name);
    if (inner.startsWith('../')) return undefined;
    // Many archives name their scripts from the top.
    const found = [inner, path.posix.normalize(name)].find((each) => archive?.names.includes(each));
    return prefix + (found ?? inner);
  }
  const textsOf = async (files: string[]): Promise<[string, string][]> => {
    const texts: [string, string][] = [];
    for (const file of files) texts.push([file, await read(file).catch(() => '')]);
    return texts;
  };
  const inFolders = async (folders: readonly string[]): Promise<string[]> =>
    (await Promise.all(folders.map(yamlFilesIn))).flat();
  const library = await textsOf(await inFolders(libraries));
  let nearby: [string, string][] | undefined;
  const profile: Files['profile'] = async (name) => {
    nearby ??= await textsOf(
      archive?.names.filter((each) => YAML.test(each)).map((each) => prefix + each) ??
        (await inFolders(profilesNear(template))),
    );
    return [...library, ...nearby].find(([, text]) => /^profile:\s*["']?([^\s"']+)/m.exec(text)?.[1] === name)?.[0];
  };
  const substitutes = library
    .filter(([, text]) => isTosca(text) && /^\s+substitution_mappings:/m.test(text))
    .map(([file]) => file);
  return { files: { read, resolve, profile }, substitutes };
}

async function openArchive(template: string, options: SourceOptions): Promise<ToscaSource> {
  const { environments = [], fetch } = options;
  const opened = Archive.open(template).then((archive) => {
    const [entry, ...others] = archive.definitions;
    return { archive, entry, others, text: archive.read(entry) };
  });
  const { archive, entry, others, text } = await opened.catch((error) => refuse(template, error));
  const { files, substitutes = [] } = await sourceOf(template, archive, options);
  // The loader needs a template to gather environments for, and any text will do.
  const input = environments[0] === undefined ? { files: {} } : await loadInput(environments[0], environments, fetch);
  return {
    file: `${template}/${entry}`,
    text,
    files,
    substitutes: [...others.map((name) => `${template}/${name}`), ...substitutes],
    input,
  };
}

/** A template of any kind. TOSCA has yet to be solved. */
export async function loadSource(template: string, options: SourceOptions = {}): Promise<ToscaSource | StackInput> {
  if (isArchiveName(template)) return openArchive(template, options);
  const input = await loadInput(template, options.environments, options.fetch);
  const { [input.template]: text = '', ...files } = input.files;
  if (!isTosca(text)) return input;
  return {
    file: input.template,
    text,
    ...(await sourceOf(input.template, undefined, options)),
    input: { ...input, files },
  };
}
