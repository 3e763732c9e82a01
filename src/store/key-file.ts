// The file of encryption keys: one a line, in base64, the newest first. Former ones stay, for older backups.
import { randomBytes, randomUUID } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { KEY_BYTES } from './cipher.js';
import { UnusableStore } from './errors.js';

/** `place` makes the file appear whole. Its name is durable before anything is encrypted with it. */
function writeKeys(path: string, keys: readonly Buffer[], place: (draft: string, path: string) => void): void {
  const draft = `${path}.${randomUUID()}`;
  writeFileSync(draft, keys.map((key) => `${key.toString('base64')}\n`).join(''), { mode: 0o600, flush: true });
  try {
    place(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
  if (process.platform === 'win32') return;
  const folder = openSync(dirname(path), 'r');
  fsyncSync(folder);
  closeSync(folder);
}

/** Writes a new key unless the file exists, also when two processes race. */
export function createKeyFile(path: string): void {
  if (existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeKeys(path, [randomBytes(KEY_BYTES)], linkSync);
  } catch (error) {
    if (!existsSync(path)) throw error;
  }
}

export function readKeys(path: string): Buffer[] {
  if (!existsSync(path))
    throw new UnusableStore(`The encryption key ${path} is missing. The state cannot be read without it.`);
  const lines = readFileSync(path, 'utf8').trim().split(/\s+/);
  const keys = lines.map((line) => Buffer.from(line, 'base64'));
  if (keys.some(({ length }) => length !== KEY_BYTES))
    throw new UnusableStore(`Each line of ${path} must hold ${KEY_BYTES} bytes in base64.`);
  return keys;
}

/** Makes the file hold this key too. Its other keys stay, since they may open other databases. */
export function keepKey(path: string, key: Buffer): void {
  if (!existsSync(path)) writeKeys(path, [key], linkSync);
  else if (!readKeys(path).some((each) => each.equals(key)))
    writeKeys(realpathSync(path), [...readKeys(path), key], renameSync);
}

export function addKey(path: string): Buffer {
  const key = randomBytes(KEY_BYTES);
  writeKeys(realpathSync(path), [key, ...readKeys(path)], renameSync);
  return key;
}
