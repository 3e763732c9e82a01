// Cloud service archives. They are read into memory, and nothing is written to disk.
import { stat } from 'node:fs/promises';
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import type { Entry, Options, ZipFile } from 'yauzl';
import { limits } from '../../template/index.js';

const META = ['TOSCA-Metadata/TOSCA.meta', 'TOSCA.meta'];

export const isArchiveName = (name: string): boolean => /\.(csar|zip)$/i.test(name);

export class Archive {
  private constructor(private readonly entries: ReadonlyMap<string, Buffer>) {}

  /** yauzl refuses a name that leaves the archive, and an entry that is longer than it says. */
  static async open(file: string): Promise<Archive> {
    if (!(await stat(file)).isFile()) throw new Error('it is not a regular file');
    const { default: yauzl } = await import('yauzl');
    const zip = await promisify<string, Options, ZipFile>(yauzl.open)(file, { lazyEntries: true, autoClose: false });
    try {
      if (zip.entryCount > limits.bundleFiles) throw new Error(`it passes the limit of ${limits.bundleFiles} files`);
      const listed = await entriesOf(zip);
      const large = listed.find(({ uncompressedSize }) => uncompressedSize > limits.fileBytes);
      if (large) throw new Error(`${large.fileName} expands past the limit of ${limits.fileBytes} bytes`);
      if (listed.reduce((total, { uncompressedSize }) => total + uncompressedSize, 0) > limits.bundleBytes)
        throw new Error(`it expands past the limit of ${limits.bundleBytes} bytes`);
      const open = promisify<Entry, NodeJS.ReadableStream>(zip.openReadStream.bind(zip));
      const entries = new Map<string, Buffer>();
      for (const entry of listed) entries.set(posix.normalize(entry.fileName), await buffer(await open(entry)));
      return new Archive(entries);
    } finally {
      zip.close();
    }
  }

  get names(): string[] {
    return [...this.entries.keys()];
  }

  read(name: string): string {
    const bytes = this.entries.get(name);
    if (!bytes) throw new Error('the archive has no such file');
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  }

  /** The service template, then the other definitions that the archive names. */
  get definitions(): [entry: string, ...others: string[]] {
    const meta = META.find((name) => this.entries.has(name));
    if (meta === undefined) {
      const [only, another] = this.names.filter((name) => /^[^/]+\.ya?ml$/.test(name));
      if (only === undefined || another !== undefined)
        throw new Error(`it needs ${META[0]}, or exactly one YAML file at its top`);
      return [only];
    }
    const field = (key: string): string =>
      new RegExp(`^${key}:(.*(?:\\r?\\n .*)*)`, 'm').exec(this.read(meta))?.[1]?.trim() ?? '';
    const entry = posix.normalize(field('Entry-Definitions').replace(/^"(.*)"$/, '$1'));
    if (!this.entries.has(entry)) throw new Error(`Entry-Definitions in ${meta} names no file of the archive`);
    const others = Array.from(field('Other-Definitions').matchAll(/"([^"]+)"|\S+/g), ([whole, quoted]) =>
      posix.normalize(quoted ?? whole),
    );
    const absent = others.find((name) => !this.entries.has(name));
    if (absent !== undefined)
      throw new Error(`Other-Definitions in ${meta} names ${absent}, which is not in the archive`);
    return [entry, ...others];
  }
}

function entriesOf(zip: ZipFile): Promise<Entry[]> {
  const entries: Entry[] = [];
  return new Promise((resolve, reject) => {
    zip.on('error', reject).on('end', () => resolve(entries));
    zip.on('entry', (entry: Entry) => {
      if (!entry.fileName.endsWith('/')) entries.push(entry);
      zip.readEntry();
    });
    zip.readEntry();
  });
}
