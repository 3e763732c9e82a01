// The sandbox's whole state: JSON documents in one SQLite file that several processes may share.

import { chmodSync, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from '@photostructure/sqlite';

export type Json = Record<string, unknown>;

/** A stored document. Members that start with `_` are never shown to clients. */
export interface Doc extends Json {
  id: string;
  /** What it takes from the quotas of `project_id`. The store keeps the totals. */
  _usage?: Record<string, number>;
}

/** A change that is due later: members to set, or null for removal. */
export interface Pending {
  kind: string;
  id: string;
  patch: Json | null;
}

export interface Scan {
  /** An indexed member, and the value that it must have or hold. */
  by?: readonly [field: string, value: string];
  after?: string;
  newestFirst?: boolean;
}

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS docs (seq INTEGER PRIMARY KEY, kind TEXT, id TEXT, body TEXT, UNIQUE (kind, id));
  CREATE INDEX IF NOT EXISTS docs_in_order ON docs (kind, seq);
  CREATE TABLE IF NOT EXISTS keys (key TEXT, seq INTEGER, PRIMARY KEY (key, seq)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS totals (project TEXT, name TEXT, amount INTEGER, PRIMARY KEY (project, name)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS pending (kind TEXT, id TEXT, due INTEGER, patch TEXT, PRIMARY KEY (kind, id)) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS pending_in_order ON pending (due);`;

const BUSY_MS = 30_000;
const CHUNK = 200;
const MAX_KEPT_READS = 10_000;
const INDEXED = /^(name|description|tags|security_groups|mac_address|floating_ip_address|(?!tenant_id).*_ids?)$/;

export function isIndexed(field: string): boolean {
  return INDEXED.test(field);
}

function keysOf(kind: string, doc: Json): Set<string> {
  const keys = new Set<string>();
  for (const [field, held] of Object.entries(doc)) {
    if (!held || !isIndexed(field)) continue;
    for (const value of Array.isArray(held) ? held : [held])
      if (value && typeof value === 'string') keys.add(`${kind} ${field} ${value}`);
  }
  return keys;
}

/** The driver cuts text off at a NUL, so a client's text that holds one is bound as bytes. */
const whole = (text: string): string | Buffer => (text.includes('\0') ? Buffer.from(text) : text);

export class Store {
  private readonly statements = new Map<string, StatementSyncInstance>();
  /** By kind, what has been read since that kind last changed. Each request reads the same tokens, roles and quotas. */
  private readonly reads = new Map<string, Map<string, Row[]>>();
  /** SQLite changes it when another process has written. */
  private dataVersion: unknown;

  private constructor(private readonly db: DatabaseSyncInstance) {}

  static async open(file: string): Promise<Store> {
    if (file !== ':memory:') mkdirSync(dirname(file), { recursive: true });
    const db = new DatabaseSync(file, { timeout: BUSY_MS });
    try {
      if (file !== ':memory:') chmodSync(file, 0o600);
      await enterWalMode(db);
      db.exec('PRAGMA synchronous = NORMAL');
      const store = new Store(db);
      store.transaction(() => db.exec(SCHEMA));
      return store;
    } catch (error) {
      db.close();
      throw new Error(`Cannot open the sandbox's file ${file}: ${(error as Error).message}`, { cause: error });
    }
  }

  close(): void {
    this.db.close();
  }

  transaction<T>(work: () => T): T {
    const isNested = this.db.isTransaction;
    this.sql(isNested ? 'SAVEPOINT nested' : 'BEGIN IMMEDIATE').run();
    try {
      if (!isNested) this.noticeOtherWriters();
      const result = work();
      this.sql(isNested ? 'RELEASE nested' : 'COMMIT').run();
      return result;
    } catch (error) {
      this.reads.clear();
      if (this.db.isTransaction) this.db.exec(isNested ? 'ROLLBACK TO nested; RELEASE nested' : 'ROLLBACK');
      throw error;
    }
  }

  get<T extends Doc>(kind: string, id: string): T | undefined {
    const row = this.row(kind, id);
    return row && JSON.parse(row.body);
  }

  put(kind: string, doc: Doc): void {
    const row = this.row(kind, doc.id);
    const body = JSON.stringify(doc);
    if (row?.body === body) return;
    this.reads.delete(kind);
    if (row) {
      this.sql('UPDATE docs SET body = ? WHERE seq = ?').run(body, row.seq);
      this.reindex(kind, row.seq, JSON.parse(row.body), doc);
    } else {
      const added = this.sql('INSERT INTO docs (kind, id, body) VALUES (?, ?, ?)').run(kind, whole(doc.id), body);
      this.reindex(kind, Number(added.lastInsertRowid), {}, doc);
    }
  }

  delete(kind: string, id: string): void {
    const row = this.row(kind, id);
    if (!row) return;
    this.reads.delete(kind);
    this.sql('DELETE FROM docs WHERE seq = ?').run(row.seq);
    this.unschedule(kind, id);
    this.reindex(kind, row.seq, JSON.parse(row.body), {});
  }

  /** Reads in chunks, so that a caller who stops early pays only for what it saw, and may write meanwhile. */
  *scan<T extends Doc>(kind: string, { by, after, newestFirst }: Scan = {}): Generator<T> {
    const source = by ? 'keys k CROSS JOIN docs USING (seq) WHERE key = ?' : 'docs k WHERE kind = ?';
    const order = newestFirst ? '< ? ORDER BY k.seq DESC' : '> ? ORDER BY k.seq';
    const select = this.sql(`SELECT k.seq, body FROM ${source} AND k.seq ${order} LIMIT ${CHUNK}`);
    const key = by ? `${kind} ${by[0]} ${by[1]}` : kind;
    let position = (after && this.row(kind, after)?.seq) || (newestFirst ? Number.MAX_SAFE_INTEGER : 0);
    for (;;) {
      const rows = this.read(kind, `scan ${Boolean(newestFirst)} ${position} ${key}`, () =>
        select.all(whole(key), position),
      );
      for (const row of rows) {
        position = row.seq;
        yield JSON.parse(row.body);
      }
      if (rows.length < CHUNK) return;
    }
  }

  total(project: string, name: string): number {
    const select = this.sql('SELECT amount FROM totals WHERE project = ? AND name = ?');
    return select.get(project, name)?.amount ?? 0;
  }

  /** Replaces whatever was due for the same document. */
  schedule({ kind, id, patch }: Pending, due: number): void {
    this.sql('REPLACE INTO pending VALUES (?, ?, ?, ?)').run(kind, id, due, JSON.stringify(patch));
  }

  takeDue(now: number): Pending | undefined {
    const select = this.sql('SELECT kind, id, patch FROM pending WHERE due <= ? ORDER BY due LIMIT 1');
    const row = select.get(now) as { kind: string; id: string; patch: string } | undefined;
    if (!row) return undefined;
    this.unschedule(row.kind, row.id);
    return { ...row, patch: JSON.parse(row.patch) };
  }

  private unschedule(kind: string, id: string): void {
    this.sql('DELETE FROM pending WHERE kind = ? AND id = ?').run(kind, id);
  }

  private row(kind: string, id: string): Row | undefined {
    const select = this.sql('SELECT seq, body FROM docs WHERE kind = ? AND id = ?');
    return this.read(kind, `id ${id}`, () => select.all(kind, whole(id ?? '')))[0];
  }

  private read(kind: string, question: string, select: () => Row[]): Row[] {
    const known = this.reads.get(kind) ?? new Map<string, Row[]>();
    if (known.size >= MAX_KEPT_READS) known.clear();
    const rows = known.get(question) ?? select();
    this.reads.set(kind, known.set(question, rows));
    return rows;
  }

  private noticeOtherWriters(): void {
    const version = this.sql('PRAGMA data_version').get().data_version;
    if (version !== this.dataVersion) this.reads.clear();
    this.dataVersion = version;
  }

  private reindex(kind: string, seq: number, before: Partial<Doc>, after: Partial<Doc>): void {
    const stale = keysOf(kind, before);
    for (const key of keysOf(kind, after)) {
      if (!stale.delete(key)) this.sql('INSERT INTO keys VALUES (?, ?)').run(whole(key), seq);
    }
    for (const key of stale) this.sql('DELETE FROM keys WHERE key = ? AND seq = ?').run(whole(key), seq);
    if (before.project_id === after.project_id && isDeepStrictEqual(before._usage, after._usage)) return;
    this.count(before, -1);
    this.count(after, 1);
  }

  private count(doc: Partial<Doc>, sign: number): void {
    const add = this.sql(
      'INSERT INTO totals VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET amount = amount + excluded.amount',
    );
    for (const [name, amount] of Object.entries(doc._usage ?? {})) add.run(doc.project_id ?? null, name, sign * amount);
  }

  private sql(text: string): StatementSyncInstance {
    const statement = this.statements.get(text) ?? this.db.prepare(text);
    this.statements.set(text, statement);
    return statement;
  }
}

interface Row {
  seq: number;
  body: string;
}

/** SQLite ignores the busy timeout when two processes switch a new file to WAL together. */
async function enterWalMode(db: DatabaseSyncInstance): Promise<void> {
  const deadline = Date.now() + BUSY_MS;
  for (;;) {
    try {
      db.exec('PRAGMA journal_mode = WAL');
      return;
    } catch (error) {
      if ((error as { sqliteCodeName?: string }).sqliteCodeName !== 'SQLITE_BUSY' || Date.now() > deadline) throw error;
      await sleep(10);
    }
  }
}
