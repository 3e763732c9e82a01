// Templates and files are kept apart from the log, and fetched when they are needed, so that opening does not read history.
import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { isSealed } from '../cipher.js';
import type { Tables } from '../tables.js';
import type { Change } from './changes.js';
import type { Vault } from './vault.js';

type Blob = Tables['blobs'];
/** Sealed contents, by their blobs' ids. */
type Pack = Record<string, string>;

const PACK_CHARACTERS = 1_000_000;

/** The blobs that one transaction adds to one stack share a pack. Each one's row holds the name of its pack. */
export class Packs {
  private readonly cache: LRUCache<string, Pack>;
  /** So that a transaction which runs again does not store its blobs again. */
  private readonly stored = new Map<string, string>();

  constructor(private readonly vault: Vault) {
    this.cache = new LRUCache<string, Pack>({
      max: 64,
      ignoreFetchAbort: true,
      fetchMethod: async (name) => (await vault.read<Pack>(name)) ?? Promise.reject(vault.fault(name, 'is missing')),
    });
  }

  async contentOf({ id, content: name }: Pick<Blob, 'id' | 'content'>): Promise<string> {
    // In the transaction that adds a blob, its row still holds its content.
    if (isSealed(name)) return name;
    const content = (await this.cache.fetch(name))?.[id];
    if (content === undefined) throw this.vault.fault(name, 'lacks a file');
    return content;
  }

  /** Stores the contents of new blobs, and gives the changes with the names of packs in their place. */
  async store(changes: readonly Change[]): Promise<Change[]> {
    const packs: { name: string; rootId: string; size: number; contents: Pack }[] = [];
    const named = changes.map((change) => {
      if (change.table !== 'blobs' || change.key) return change;
      const { rootId, id, content } = change.set as Blob;
      const known = this.stored.get(`${rootId} ${id}`);
      if (known) return { ...change, set: { rootId, id, content: known } };
      let pack = packs.at(-1);
      if (pack?.rootId !== rootId || pack.size > PACK_CHARACTERS) {
        pack = { name: `files/${randomUUID()}`, rootId, size: 0, contents: {} };
        packs.push(pack);
      }
      pack.contents[id] = content;
      pack.size += content.length;
      return { ...change, set: { rootId, id, content: pack.name } };
    });
    await Promise.all(packs.map(({ name, contents }) => this.vault.add(name, contents)));
    for (const { name, rootId, contents } of packs) {
      this.cache.set(name, contents);
      for (const id of Object.keys(contents)) this.stored.set(`${rootId} ${id}`, name);
    }
    return named;
  }
}
