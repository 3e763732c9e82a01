import type { Cipher } from '../cipher.js';
import type { Database, Tables } from '../tables.js';

/** What every group of queries works with. `db` is the whole database, or one transaction. */
export interface Connection {
  readonly db: Database;
  readonly cipher: Cipher;
  /** Absent where a blob's row holds its content. */
  readonly contentOf?: (blob: Tables['blobs']) => Promise<string>;
  now(): number;
}

export const sealJson = ({ cipher }: Connection, value: unknown): string => cipher.seal(JSON.stringify(value));

/** A secret may have gone into a physical id, as a hidden name goes into a key pair's. */
export const storedId = ({ cipher }: Connection, id: string | null, isSecret = false): string | null =>
  id !== null && isSecret ? cipher.seal(id) : id;

export const openId = ({ cipher }: Connection, stored: string | null): string | null =>
  stored && cipher.openOrKeep(stored);

export const openJson = <T>({ cipher }: Connection, sealed: string): T => JSON.parse(cipher.open(sealed));
