import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** What the tools remember across reboots. */
export const STATE_FOLDER = '/var/lib/convect-guest';

export function readIfPresent(path: string): string | undefined {
  return fs.existsSync(path) ? fs.readFileSync(path, 'utf8') : undefined;
}

function flush(path: string): void {
  const descriptor = fs.openSync(path, 'r');
  fs.fsyncSync(descriptor);
  fs.closeSync(descriptor);
}

/** For its owner only. After a power cut the file is whole, old or new. */
export function writePrivate(path: string, content: string, mode = 0o600): void {
  fs.mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${process.pid}.new`;
  fs.writeFileSync(draft, content, { mode });
  flush(draft);
  fs.renameSync(draft, path);
  flush(dirname(path));
}

/** A private folder that goes at the end of the scope. */
export function scratchFolder(parent = tmpdir()): Disposable & { file(name: string): string } {
  const folder = fs.mkdtempSync(join(parent, '.convect-'));
  return {
    file: (name) => join(folder, name),
    [Symbol.dispose]: () => fs.rmSync(folder, { recursive: true, force: true }),
  };
}

export async function digestOf(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of fs.createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}

/** Where something is remembered under a key of any length and alphabet. */
export function statePath(kind: string, key: string): string {
  return join(STATE_FOLDER, kind, createHash('sha256').update(key).digest('hex'));
}
