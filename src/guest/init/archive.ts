// Unpacks an archive, and keeps every entry inside the folder.
import * as fs from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type Entry, entriesOf } from './archive-entries.js';

/** Where a path really is, though its end may not exist yet. */
function realPath(path: string): string {
  if (fs.lstatSync(path, { throwIfNoEntry: false })) return fs.realpathSync.native(path);
  return join(realPath(dirname(path)), basename(path));
}

/** Where an entry goes and, for a hard link, its original. Links that are on the disk by now are followed. */
function placesOf(entry: Entry, root: string, strip: number): { path: string; original: string } {
  function inside(path: string): string {
    if (relative(root, path).split('/')[0] === '..') throw new Error(`the entry ${entry.name} would leave ${root}`);
    return path;
  }
  function locate(name: string): string {
    const path = inside(isAbsolute(name) ? name : resolve(root, ...name.split('/').slice(strip)));
    return path === root ? root : inside(join(realPath(dirname(path)), basename(path)));
  }
  if (entry.kind === 'special') throw new Error(`the entry ${entry.name} is not a file, a folder or a link`);
  const path = locate(entry.name);
  if (entry.kind === 'folder') return { path: inside(realPath(path)), original: '' };
  if (path === root) throw new Error(`the entry ${entry.name} would replace ${root}`);
  if (entry.kind === 'symlink') inside(resolve(dirname(path), entry.target));
  return { path, original: entry.kind === 'hardlink' ? inside(realPath(locate(entry.target))) : '' };
}

async function write(entry: Entry, path: string, original: string): Promise<void> {
  const mode = (entry.mode ?? (entry.kind === 'folder' ? 0o755 : 0o644)) & 0o777;
  fs.mkdirSync(dirname(path), { recursive: true });
  if (entry.kind === 'folder') {
    fs.mkdirSync(path, { recursive: true, mode: mode | 0o700 });
    return;
  }
  // What is there may be a link, which must be replaced and not written through.
  if (fs.lstatSync(path, { throwIfNoEntry: false })) fs.unlinkSync(path);
  if (entry.kind === 'symlink') fs.symlinkSync(entry.target, path);
  else if (entry.kind === 'hardlink') fs.linkSync(original, path);
  else {
    await pipeline(await entry.content(), fs.createWriteStream(path, { flags: 'wx', mode }));
    fs.chmodSync(path, mode);
    if (entry.modified) fs.utimesSync(path, entry.modified, entry.modified);
  }
}

/** `strip` leading parts of each name are dropped. The whole archive is checked before anything is written. */
export async function unpack(archive: string, folder: string, strip = 0): Promise<void> {
  const root = realPath(folder);
  for await (const entry of entriesOf(archive)) placesOf(entry, root, strip);
  fs.mkdirSync(root, { recursive: true });
  for await (const entry of entriesOf(archive)) {
    // Again, since the archive's own links may have changed where a name leads.
    const { path, original } = placesOf(entry, root, strip);
    await write(entry, path, original);
  }
}
