import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { UnusableStore } from './errors.js';

const PREFIX = 'aes1:';
/** Every sealed text sorts between these two. */
export const SEALED = { after: PREFIX, before: 'aes1;' };
export const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const KEPT_CHARACTERS = 5_000_000;

export const isSealed = (stored: string): boolean => stored.startsWith(PREFIX);

const derived = (key: Buffer, purpose: string): string =>
  Buffer.from(hkdfSync('sha256', key, purpose, 'convect secrets', KEY_BYTES)).toString('hex');

/** AES-256-GCM for what the store keeps secret. */
export class Cipher {
  /** Each poll needs its guest's secret twice, and deriving it would be a good part of the poll's cost. */
  private readonly guestSecrets = new LRUCache<string, string>({
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: (secret, purpose) => secret.length + purpose.length,
    memoMethod: (purpose) => derived(this.guestKey, purpose),
  });

  /** By row. A nested stack's goal is written with each of its statuses, and sealing costs more than writing. */
  private readonly sealedInRows = new LRUCache<string, { text: string; sealed: string }>({
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: ({ text, sealed }, row) => text.length + sealed.length + row.length,
  });

  constructor(
    readonly key: Buffer,
    /** The names of content come from this one, so that they outlast a rotation. */
    private readonly firstKey: Buffer = key,
    /** Guests' keys and signed URLs come from this one. They outlast a rotation, unless that is to end them. */
    private readonly guestKey: Buffer = firstKey,
  ) {}

  /** The keys that outlast a rotation, sealed by the next cipher. */
  lastingKeysFor(next: Cipher, endsGuestKeys: boolean): { firstKey: string; guestKey: string } {
    const guestKey = endsGuestKeys ? randomBytes(KEY_BYTES) : this.guestKey;
    return { firstKey: next.seal(this.firstKey.toString('base64')), guestKey: next.seal(guestKey.toString('base64')) };
  }

  /** For a physical id, and for a row of a tree that must load even if that row is damaged. */
  openOrKeep(stored: string): string {
    return (isSealed(stored) ? this.decrypt(stored) : undefined) ?? stored;
  }

  /** As `derive`, for a secret that is given to a guest or a webhook's receiver. */
  deriveForGuest(purpose: string): string {
    return this.guestSecrets.memo(purpose);
  }

  seal(text: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.key, nonce);
    const body = [cipher.update(text, 'utf8'), cipher.final()];
    return PREFIX + Buffer.concat([nonce, cipher.getAuthTag(), ...body]).toString('base64');
  }

  /** As `seal`, for a row that is often written with the text that it had. */
  sealInRow(row: string, text: string): string {
    const known = this.sealedInRows.get(row);
    const sealed = known?.text === text ? known.sealed : this.seal(text);
    this.sealedInRows.set(row, { text, sealed });
    return sealed;
  }

  /** As `openOrKeep`, for a row that `sealInRow` may write next. */
  openInRow(row: string, sealed: string): string {
    const text = this.openOrKeep(sealed);
    if (text !== sealed) this.sealedInRows.set(row, { text, sealed });
    return text;
  }

  /** Throws unless the text was sealed with this key, and is unchanged. */
  open(stored: string): string {
    const text = isSealed(stored) ? this.decrypt(stored) : undefined;
    if (text !== undefined) return text;
    throw new UnusableStore('The state is damaged: a value is not encrypted with its key. Restore it from a backup.');
  }

  private decrypt(stored: string): string | undefined {
    const bytes = Buffer.from(stored.slice(PREFIX.length), 'base64');
    try {
      const nonce = bytes.subarray(0, NONCE_BYTES);
      const decipher = createDecipheriv('aes-256-gcm', this.key, nonce, { authTagLength: TAG_BYTES });
      decipher.setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
    } catch {
      return undefined;
    }
  }

  canOpen(stored: string): boolean {
    return isSealed(stored) && this.decrypt(stored) !== undefined;
  }

  /** A secret for one purpose, in hexadecimal. It tells nothing of the key, or of another purpose's secret. */
  derive(purpose: string): string {
    return derived(this.firstKey, purpose);
  }

  /** Names content. It is keyed, so that a short secret cannot be guessed from its name. */
  fingerprint(text: string): string {
    return createHmac('sha256', this.firstKey).update(text).digest('base64url');
  }
}
