// Reads zip and tar files as one kind of list.
import { spawn } from 'node:child_process';
import { on, once } from 'node:events';
import { createReadStream } from 'node:fs';
import { open } from 'node:fs/promises';
import { text } from 'node:stream/consumers';
import { Parser, type ReadEntry } from 'tar';
import yauzl from 'yauzl';

export interface Entry {
  readonly name: string;
  readonly kind: 'file' | 'folder' | 'symlink' | 'hardlink' | 'special';
  readonly mode: number | undefined;
  readonly modified: Date | undefined;
  /** Of a link. */
  readonly target: string;
  content(): Promise<AsyncIterable<Buffer>>;
}

const TAR_KINDS: Readonly<Record<string, Entry['kind']>> = {
  File: 'file',
  OldFile: 'file',
  ContiguousFile: 'file',
  Directory: 'folder',
  GNUDumpDir: 'folder',
  SymbolicLink: 'symlink',
  Link: 'hardlink',
};
/** Up to the end of tar's magic. */
const HEAD_BYTES = 262;
const ZIP_MAGIC = 'PK';
/** The tar library itself undoes gzip. */
const DECOMPRESSORS = Object.entries({ BZh: 'bzip2', '\xfd7zXZ': 'xz', '\x28\xb5\x2f\xfd': 'zstd' });
const [TYPE_BITS, SYMLINK_TYPE] = [0o170000, 0o120000];

async function* zipEntries(path: string): AsyncGenerator<Entry> {
  const zip = await yauzl.openPromise(path);
  for await (const entry of zip.eachEntry()) {
    const unixMode = entry.externalFileAttributes >>> 16;
    const isLink = (unixMode & TYPE_BITS) === SYMLINK_TYPE;
    const content = (): Promise<AsyncIterable<Buffer>> => zip.openReadStreamPromise(entry);
    yield {
      name: entry.fileName,
      kind: isLink ? 'symlink' : entry.fileName.endsWith('/') ? 'folder' : 'file',
      mode: unixMode || undefined,
      modified: entry.getLastModDate(),
      target: isLink ? await text(await content()) : '',
      content,
    };
  }
}

async function* tarEntries(path: string, decompressor: string | undefined): AsyncGenerator<Entry> {
  const parser = new Parser({ strict: true });
  // An event with no entry marks the end, since on Node.js 18 `on` cannot close by itself.
  const entries = on(parser, 'entry') as AsyncIterable<[ReadEntry?]>;
  parser.on('end', () => parser.emit('entry'));
  const child = decompressor ? spawn(decompressor, ['-dc', path], { stdio: ['ignore', 'pipe', 'ignore'] }) : undefined;
  const problem = child && once(child, 'exit').then(([code]) => code !== 0 && 'the data is damaged', String);
  if (child && !child.pid) throw new Error(`${decompressor} is not installed`);
  const bytes = child?.stdout ?? createReadStream(path);
  let current: ReadEntry | undefined;
  // Or the reader of an entry that breaks off would wait for ever.
  parser.on('error', () => current?.end());
  bytes.pipe(parser as unknown as NodeJS.WritableStream);
  try {
    for await (const [entry] of entries) {
      if (!entry) break;
      current = entry;
      const { path: name, type, mode, mtime: modified, linkpath: target = '' } = entry;
      yield { name, kind: TAR_KINDS[type] ?? 'special', mode, modified, target, content: async () => entry };
      entry.resume();
    }
    bytes.resume();
    if (await problem) throw new Error(`${decompressor} failed: ${await problem}`);
  } finally {
    bytes.destroy();
  }
}

/** The format is told by the first bytes, since many URLs have no ending. */
export async function* entriesOf(path: string): AsyncGenerator<Entry> {
  const file = await open(path);
  // Node.js 18 reads nothing unless it is given the length.
  const head = (await file.read(Buffer.alloc(HEAD_BYTES), 0, HEAD_BYTES)).buffer.toString('latin1');
  await file.close();
  // A plain tar file starts with a name, which may look like any magic.
  if (head.endsWith('ustar')) yield* tarEntries(path, undefined);
  else if (head.startsWith(ZIP_MAGIC)) yield* zipEntries(path);
  else yield* tarEntries(path, DECOMPRESSORS.find(([magic]) => head.startsWith(magic))?.[1]);
}
