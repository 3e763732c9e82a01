// Writes of many rows. Building a statement costs more than running it, so each shape is built once.
import { CompiledQuery, type Kysely, PostgresAdapter } from 'kysely';
import type { Database, Tables } from './tables.js';

const MOST_ROWS = 64;
/** Rows a statement. A few fixed sizes keep the number of shapes small. */
const SIZES = [MOST_ROWS, 8, 1];

const shapes = new WeakMap<object, Map<string, string>>();

type AnyDatabase = Kysely<Record<string, Record<string, unknown>>>;

function statement(db: AnyDatabase, table: string, columns: string[], size: number, key?: string[]): string {
  const row = Object.fromEntries(columns.map((column) => [column, '']));
  const insert = db.insertInto(table).values(Array.from({ length: size }, () => row));
  if (!key) return insert.compile().sql;
  const changing = columns.filter((column) => !key.includes(column));
  return insert
    .onConflict((conflict) =>
      conflict
        .columns(key)
        .doUpdateSet((old) => Object.fromEntries(changing.map((column) => [column, old.ref(`excluded.${column}`)]))),
    )
    .compile().sql;
}

/** Inserts rows that all have the same members. With `key`, a row that exists is overwritten. */
export async function writeRows(
  db: Database,
  table: keyof Tables,
  rows: readonly object[],
  key?: string[],
): Promise<void> {
  if (!rows[0]) return;
  const columns = Object.keys(rows[0]);
  const adapter = db.getExecutor().adapter;
  const known = shapes.get(adapter) ?? new Map<string, string>();
  shapes.set(adapter, known);

  let next = 0;
  // Each statement to PostgreSQL is a round trip, which costs more than building a shape.
  for (const size of adapter instanceof PostgresAdapter ? [MOST_ROWS, rows.length % MOST_ROWS || 1] : SIZES) {
    const shape = `${table} ${size} ${columns} ${key}`;
    for (; next + size <= rows.length; next += size) {
      const text = known.get(shape) ?? statement(db as unknown as AnyDatabase, table, columns, size, key);
      known.set(shape, text);
      const values: unknown[] = [];
      for (const row of rows.slice(next, next + size) as Record<string, unknown>[]) {
        for (const column of columns) values.push(row[column]);
      }
      await db.executeQuery(CompiledQuery.raw(text, values));
    }
  }
}

/** Splits a list so that each part fits in one `in (…)`. */
export function* inChunks<T>(items: readonly T[]): Generator<T[]> {
  for (let start = 0; start < items.length; start += 500) yield items.slice(start, start + 500);
}
