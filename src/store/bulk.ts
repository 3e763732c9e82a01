// Writes of many rows. Building a statement costs more than running it, so each shape is built once.
import { CompiledQuery, type Kysely, PostgresAdapter } from 'kysely';
import type { Database, Tables } from './tables.js';

const MOST_ROWS = 64;
/** Rows a statement. A few fixed sizes keep the number of shapes small. */
const SIZES = [MOST_ROWS, 8, 1];

const shapes = new WeakMap<object, Map<string, string>>();

type AnyDatabase = Kysely<Record<string, Record<string, unknown>>>;

function sqlOf(db: Database, shape: string, build: (db: AnyDatabase) => string): string {
  const { adapter } = db.getExecutor();
  const known = shapes.get(adapter) ?? new Map<string, string>();
  shapes.set(adapter, known);
  const text = known.get(shape) ?? build(db as unknown as AnyDatabase);
  known.set(shape, text);
  return text;
}

function insertion(db: AnyDatabase, table: string, columns: string[], size: number, key?: string[]): string {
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
  const { adapter } = db.getExecutor();
  let next = 0;
  // Each statement to PostgreSQL is a round trip, which costs more than building a shape.
  for (const size of adapter instanceof PostgresAdapter ? [MOST_ROWS, rows.length % MOST_ROWS || 1] : SIZES) {
    const shape = `${table} ${size} ${columns} ${key}`;
    for (; next + size <= rows.length; next += size) {
      const text = sqlOf(db, shape, (any) => insertion(any, table, columns, size, key));
      const values: unknown[] = [];
      for (const row of rows.slice(next, next + size) as Record<string, unknown>[]) {
        for (const column of columns) values.push(row[column]);
      }
      await db.executeQuery(CompiledQuery.raw(text, values));
    }
  }
}

/** Deletes the rows that have one of these ids, and all the values of `within`. */
export async function deleteRows(
  db: Database,
  table: keyof Tables,
  within: Readonly<Record<string, string>>,
  ids: readonly string[],
): Promise<void> {
  for (const some of inChunks(ids)) {
    // The last id fills the list up to a power of two, which keeps the number of shapes small.
    const listed = Array.from({ length: 2 ** Math.ceil(Math.log2(some.length)) }, (_, at) => some[at] ?? some.at(-1));
    const text = sqlOf(db, `delete ${table} ${listed.length} ${Object.keys(within)}`, (any) => {
      const rows = any.deleteFrom(table).where((row) => row.and(within));
      return rows.where('id', 'in', listed).compile().sql;
    });
    await db.executeQuery(CompiledQuery.raw(text, [...Object.values(within), ...listed]));
  }
}

/** Splits a list so that each part fits in one `in (…)`. */
export function* inChunks<T>(items: readonly T[]): Generator<T[]> {
  for (let start = 0; start < items.length; start += 500) yield items.slice(start, start + 500);
}
