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

export const openJson = <T>({ cipher }: Connection, sealed: string): T => JSON.parse(cipher.open(sealed));
