// A script may be in a hundred resources, in their events and in their configs. So each long string of a row's JSON is
// stored once for its root stack, as a blob. The row has the blob's id in its place, and lists those ids in `texts`.
import type { WithTexts } from '../tables.js';
import { Blobs } from './blobs.js';
import type { Connection } from './connection.js';

const LONG = 4096;

/** The position of the quote that ends the string which starts at `start`, or -1. */
function endOfString(json: string, start: number): number {
  for (let end = json.indexOf('"', start + 1); ; end = json.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (json[end - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return end;
  }
}

/** Takes the long strings out of the rows of one transaction. */
export class TextWriter {
  private readonly ids = new Map<string, string>();

  constructor(
    private readonly connection: Connection,
    private readonly rootId: string,
  ) {}

  /** Gives the parts of one row without their long strings, and then the row's `texts`. */
  shorten<Parts extends (string | null)[]>(...parts: Parts): [...Parts, texts: string | null] {
    const used = new Set<string>();
    const short = parts.map((json) => (json === null || json.length < LONG ? json : this.without(json, used)));
    return [...(short as Parts), used.size > 0 ? [...used].join(' ') : null];
  }

  private without(json: string, used: Set<string>): string {
    let [short, copied] = ['', 0];
    for (let start = json.indexOf('"'); start >= 0; ) {
      const end = endOfString(json, start);
      if (end < 0) break;
      if (end - start > LONG) {
        const text = json.slice(start, end + 1);
        const id = this.ids.get(text) ?? this.connection.cipher.fingerprint(`long text ${text}`);
        this.ids.set(text, id);
        used.add(id);
        short += `${json.slice(copied, start)}"${id}"`;
        copied = end + 1;
      }
      start = json.indexOf('"', end + 1);
    }
    return short + json.slice(copied);
  }

  save(): Promise<void> {
    return new Blobs(this.connection, this.rootId).write(new Map(Array.from(this.ids, ([text, id]) => [id, text])));
  }
}

/** Puts the long strings back. It reads each once, so keep one only for as long as its rows are being read. */
export class TextReader {
  private readonly read = new Map<string, string>();

  constructor(private readonly connection: Connection) {}

  async restore(json: string, { rootId, texts }: WithTexts & { rootId: string | null }): Promise<string> {
    if (texts === null) return json;
    const ids = new Set(texts.split(' '));
    const blobs = new Blobs(this.connection, rootId ?? '');
    for (const id of ids) if (!this.read.has(id)) this.read.set(id, await blobs.read(id));
    return json.replace(/"([\w-]{43})"/g, (whole, id) => (ids.has(id) ? (this.read.get(id) as string) : whole));
  }
}
