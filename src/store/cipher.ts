import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';

const PREFIX = 'aes1:';
export const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export const isSealed = (stored: string): boolean => stored.startsWith(PREFIX);

/** AES-256-GCM for what the store keeps secret. */
export class Cipher {
  constructor(
    private readonly key: Buffer,
    /** Guests' keys and the names of content come from this one, so that they outlast a rotation. */
    private readonly firstKey: Buffer = key,
  ) {}

  firstKeySealedBy(other: Cipher): string {
    return other.seal(this.firstKey.toString('base64'));
  }

  seal(text: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.key, nonce);
    const body = [cipher.update(text, 'utf8'), cipher.final()];
    return PREFIX + Buffer.concat([nonce, cipher.getAuthTag(), ...body]).toString('base64');
  }

  /** Text that was never sealed comes back as it is. */
  open(stored: string): string {
    if (!isSealed(stored)) return stored;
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
    return Buffer.from(hkdfSync('sha256', this.firstKey, purpose, 'convect secrets', KEY_BYTES)).toString('hex');
  }

  /** Names content. It is keyed, so that a short secret cannot be guessed from its name. */
  fingerprint(text: string): string {
    return createHmac('sha256', this.firstKey).update(text).digest('base64url');
  }
}
