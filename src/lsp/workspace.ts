// The files that the server can see: the editor's buffers, and behind them the disk.
import { type Dirent, readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { LRUCache } from 'lru-cache';
import { isRemote, resolveName } from '../loader/location.js';
import { limits } from '../template/index.js';
import { Source } from './source.js';

const CACHED_CHARACTERS = 8_000_000;
/** @limit Editors: Files and folders searched for references or a rename */
const MAX_SEARCHED_ENTRIES = 50_000;
const DOCUMENT = /\.(ya?ml|json|template|env|hot)$/;

/** A buffer that was never saved is taken to be in the working folder. */
export const fileOf = (uri: string): string =>
  uri.startsWith('file:') ? fileURLToPath(uri) : path.resolve(encodeURIComponent(uri));

/** The file on disk that `name` means when it is written in `from`. */
export function fileNamed(name: string, from: string): string | undefined {
  const file = resolveName(name, from);
  return file === undefined || isRemote(file) ? undefined : path.resolve(file);
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !/^(\.|node_modules$)/.test(name));
  } catch {
    return [];
  }
}

export class Workspace {
  /** The folders that the editor has open. */
  roots: readonly string[] = [];
  private readonly buffers = new Map<string, Source>();
  private readonly saved = new LRUCache<string, Source>({
    maxSize: CACHED_CHARACTERS,
    sizeCalculation: ({ written }) => Math.min(written.length + 1000, CACHED_CHARACTERS),
  });

  get open(): Source[] {
    return [...this.buffers.values()];
  }

  edit(uri: string, text: string): Source {
    const source = new Source(fileOf(uri), uri, text);
    this.buffers.set(source.file, source);
    return source;
  }

  close(uri: string): void {
    this.buffers.delete(fileOf(uri));
  }

  /** Throws for a file that cannot be read. */
  read(name: string): Source {
    const file = path.resolve(name);
    const buffer = this.buffers.get(file);
    if (buffer) return buffer;
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    if (stats.size > limits.fileBytes) throw new Error(`it passes the limit of ${limits.fileBytes} bytes`);
    const text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(file));
    const known = this.saved.get(file);
    // An editor that opens the file hides its byte order mark, and does not count it as a column.
    const source = new Source(file, pathToFileURL(file).href, text.replace(/^\ufeff/, ''));
    if (known?.written === source.written) return known;
    this.saved.set(file, source);
    return source;
  }

  find(file: string | undefined): Source | undefined {
    try {
      return file === undefined ? undefined : this.read(file);
    } catch {
      return undefined;
    }
  }

  /** The YAML and JSON files of a folder, by name. */
  documentsIn(folder: string): string[] {
    const open = [...this.buffers.keys()].filter((file) => path.dirname(file) === folder);
    const saved = entriesOf(folder).map(({ name }) => path.join(folder, name));
    return [...new Set([...open, ...saved])].filter((file) => DOCUMENT.test(file)).sort();
  }

  /** A file's folder, and those above it up to the editor's. */
  foldersAbove(file: string): string[] {
    const folders = [path.dirname(file)];
    const isInside = (folder: string): boolean => this.roots.some((root) => folder.startsWith(root + path.sep));
    for (let folder = path.dirname(file); isInside(folder); folders.push(folder)) folder = path.dirname(folder);
    return folders;
  }

  /** The buffers, and the documents beneath the editor's folders and beside `file`. */
  documentsAround(file: string): string[] {
    const files = new Set([...this.buffers.keys(), ...this.documentsIn(path.dirname(file))]);
    const folders = [...this.roots];
    let seen = 0;
    for (const folder of folders) {
      for (const entry of entriesOf(folder)) {
        if (++seen > MAX_SEARCHED_ENTRIES)
          throw new Error(`The editor's folders pass the limit of ${MAX_SEARCHED_ENTRIES} files to search.`);
        if (entry.isDirectory()) folders.push(path.join(folder, entry.name));
        else if (DOCUMENT.test(entry.name)) files.add(path.join(folder, entry.name));
      }
    }
    return [...files];
  }
}
