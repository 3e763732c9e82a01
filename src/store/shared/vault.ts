// The objects of shared state, encrypted. Each is bound to its name and to its state's key, so none can stand for another.
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes, scrypt } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { ObjectStore } from '../../object-store/index.js';
import { KEY_BYTES } from '../cipher.js';
import { UnusableStore } from '../errors.js';
import { FORMAT, formatOf } from '../format.js';

/** The first byte of the key's object. It stands for the layout of all objects, and for the costs below. */
const LAYOUT = 1;
const SCRYPT = { N: 2 ** 16, r: 8, p: 1, maxmem: 2 ** 27 };
const SALT_BYTES = 32;
const TAG_BYTES = 16;
/** Each object has a key of its own, so one nonce serves all. */
const NONCE = Buffer.alloc(12);

const derive = (key: Buffer, salt: Buffer | string, purpose: string): Buffer =>
  Buffer.from(hkdfSync('sha256', key, salt, purpose, KEY_BYTES));

function encrypt(key: Buffer, name: string, plain: Buffer): Buffer {
  const salt = randomBytes(SALT_BYTES);
  const cipher = createCipheriv('aes-256-gcm', derive(key, salt, `object ${name}`), NONCE);
  return Buffer.concat([salt, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
}

function decrypt(key: Buffer, name: string, sealed: Buffer): Buffer | undefined {
  if (sealed.length < SALT_BYTES + TAG_BYTES) return undefined;
  const decipher = createDecipheriv(
    'aes-256-gcm',
    derive(key, sealed.subarray(0, SALT_BYTES), `object ${name}`),
    NONCE,
  );
  decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
  try {
    return Buffer.concat([decipher.update(sealed.subarray(SALT_BYTES, -TAG_BYTES)), decipher.final()]);
  } catch {
    return undefined;
  }
}

/** A passphrase from a file or a CI system's settings often ends in a line break, and accents have two encodings. */
const stretch = (passphrase: string, salt: Buffer): Promise<Buffer> =>
  new Promise((resolve, reject) =>
    scrypt(passphrase.trim().normalize('NFC'), salt, KEY_BYTES, SCRYPT, (error, key) =>
      error ? reject(error) : resolve(key),
    ),
  );

export const KEY_OBJECT = 'key';

/** A new state's random key, encrypted with the passphrase. */
export async function newKeyObject(passphrase: string): Promise<Buffer> {
  const salt = randomBytes(SALT_BYTES);
  const sealed = encrypt(await stretch(passphrase, salt), KEY_OBJECT, randomBytes(KEY_BYTES));
  return Buffer.concat([Buffer.of(LAYOUT), salt, sealed]);
}

export class Vault {
  private constructor(
    readonly objects: ObjectStore,
    /** The state's URL. */
    readonly url: string,
    private readonly key: Buffer,
  ) {}

  static async unlock(objects: ObjectStore, url: string, keyObject: Buffer, passphrase: string): Promise<Vault> {
    if (keyObject[0] !== LAYOUT)
      throw new UnusableStore(`The object ${url}/${KEY_OBJECT} is damaged, or a newer release of Convect wrote it.`);
    const stretched = await stretch(passphrase, keyObject.subarray(1, 1 + SALT_BYTES));
    const key = decrypt(stretched, KEY_OBJECT, keyObject.subarray(1 + SALT_BYTES));
    if (key) return new Vault(objects, url, key);
    throw new UnusableStore(
      `CONVECT_KEY is not the passphrase of ${url}. If you are sure that it is, the object "${KEY_OBJECT}" there is damaged.`,
    );
  }

  /** A key for one purpose, which is the same on every machine that opens this state. */
  keyFor(purpose: string): Buffer {
    return derive(this.key, 'convect', `key for ${purpose}`);
  }

  seal(name: string, content: unknown): Buffer {
    return encrypt(this.key, name, gzipSync(JSON.stringify({ format: FORMAT, content }), { level: 1 }));
  }

  open<T>(name: string, sealed: Buffer): T {
    const plain = decrypt(this.key, name, sealed);
    if (!plain) throw this.fault(name, 'is damaged, or was copied from another place');
    const { format, content } = JSON.parse(gunzipSync(plain).toString());
    formatOf({ version: String(format) });
    return content;
  }

  fault(name: string, what: string): UnusableStore {
    return new UnusableStore(`The object ${this.url}/${name} ${what}. Restore it from a backup.`);
  }

  async read<T>(name: string): Promise<T | undefined> {
    const sealed = await this.objects.get(name);
    return sealed && this.open<T>(name, sealed);
  }

  /** For a name that no other process writes. */
  async add(name: string, content: unknown): Promise<void> {
    const sealed = this.seal(name, content);
    if (await this.objects.create(name, sealed)) return;
    if (!(await this.objects.get(name))?.equals(sealed)) throw this.fault(name, 'is not what this runner wrote');
  }

  replace(name: string, content: unknown): Promise<void> {
    return this.objects.put(name, this.seal(name, content));
  }

  /** Reads numbered objects up to the first that is missing. It asks for `ahead` at once, and then for ever more. */
  async readSeries<T>(nameOf: (number: number) => string, first: number, ahead = 1): Promise<T[]> {
    const series: T[] = [];
    for (let count = ahead, known = 0; ; count = Math.min(count * 4, 32)) {
      const next = first + series.length;
      const found = await Promise.all(Array.from({ length: count }, (_, n) => this.read<T>(nameOf(next + n))));
      // Objects are written in order. One that is missing after a later one has been seen is lost, and not just late.
      if (found[0] === undefined && next < known) throw this.fault(nameOf(next), 'is missing');
      const last = found.findLastIndex((each) => each !== undefined);
      if (last < 0) return series;
      known = Math.max(known, next + last);
      const end = found.indexOf(undefined);
      series.push(...(found.slice(0, end < 0 ? count : end) as T[]));
      if (end > last && count - end > 1) return series;
    }
  }
}
