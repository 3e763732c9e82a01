import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes, randomUUID } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';

const PREFIX = 'aes1:';
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** AES-256-GCM for what the store keeps secret. */
export class Cipher {
  constructor(private readonly key: Buffer) {}

  seal(text: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.key, nonce);
    const body = [cipher.update(text, 'utf8'), cipher.final()];
    return PREFIX + Buffer.concat([nonce, cipher.getAuthTag(), ...body]).toString('base64');
  }

  /** Text that was never sealed comes back as it is. */
  open(stored: string): string {
    if (!stored.startsWith(PREFIX)) return stored;
    const bytes = Buffer.from(stored.slice(PREFIX.length), 'base64');
    const decipher = createDecipheriv('aes-256-gcm', this.key, bytes.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
  }

  canOpen(stored: string): boolean {
    try {
      this.open(stored);
      return true;
    } catch {
      return false;
    }
  }

  /** A secret for one purpose, in hexadecimal. It tells nothing of the key, or of another purpose's secret. */
  derive(purpose: string): string {
    return Buffer.from(hkdfSync('sha256', this.key, purpose, 'convect secrets', KEY_BYTES)).toString('hex');
  }

  /** Names content. It is keyed, so that a short secret cannot be guessed from its name. */
  fingerprint(text: string): string {
    return createHmac('sha256', this.key).update(text).digest('base64url');
  }
}

/** Writes a new key unless the file exists. The link makes it appear whole, also when two processes race. */
export function createKeyFile(path: string): void {
  if (existsSync(path)) return;
  const draft = `${path}.${randomUUID()}`;
  writeFileSync(draft, `${randomBytes(KEY_BYTES).toString('base64')}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (!existsSync(path)) throw error;
  } finally {
    rmSync(draft);
  }
}

export function readKeyFile(path: string): Cipher {
  if (!existsSync(path)) throw new Error(`The encryption key ${path} is missing. The state cannot be read without it.`);
  const key = Buffer.from(readFileSync(path, 'utf8').trim(), 'base64');
  if (key.length !== KEY_BYTES) throw new Error(`${path} must hold ${KEY_BYTES} bytes in base64.`);
  return new Cipher(key);
}
