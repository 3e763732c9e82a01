// Changes to rows, as they travel between machines: how a transaction's are recorded, and how they are applied.
import { type Kysely, sql } from 'kysely';
import { writeRows } from '../bulk.js';
import { UnusableStore } from '../errors.js';
import { type Row, TABLES } from '../rows.js';
import type { Database, Tables } from '../tables.js';

/** With only `set` it is an insert, and with only `key` a delete. An update sets just the columns that changed. */
export interface Change {
  readonly table: keyof Tables;
  readonly key?: Row;
  readonly set?: Row;
}

const KEYS = { ...TABLES, settings: { key: ['name'] } };

type AnyDatabase = Kysely<Record<string, Row>>;

/** Thrown to roll a transaction back. */
const REHEARSED = Symbol('rehearsed');

export interface Rehearsal<T> {
  readonly result: T;
  readonly changes: Change[];
}

/** Finds out what transactions would change, through triggers that copy rows to a temporary table. */
export class ChangeRecorder {
  private constructor(
    private readonly db: Database,
    private readonly columns: ReadonlyMap<string, readonly string[]>,
  ) {}

  static async attachTo(db: Database): Promise<ChangeRecorder> {
    const run = (text: string): Promise<{ rows: Row[] }> => sql.raw<Row>(text).execute(db);
    const columns = new Map<string, string[]>();
    for (const table of Object.keys(KEYS)) {
      const { rows } = await run(`select name from pragma_table_info('${table}')`);
      columns.set(
        table,
        rows.map(({ name }) => String(name)),
      );
    }
    const slots = (count: number): string => Array.from({ length: count }, (_, n) => `c${n}`).join();
    const widest = Math.max(...Array.from(columns.values(), ({ length }) => length));
    await run('create temp table recording (isOn)');
    await run(`create temp table recorded (source, image, ${slots(widest)})`);
    for (const [table, names] of columns) {
      const copy = (image: string, row: string): string =>
        `insert into recorded (source, image, ${slots(names.length)})
         values ('${table}', '${image}', ${names.map((name) => `${row}."${name}"`)});`;
      const steps = {
        insert: copy('inserted', 'new'),
        update: copy('before', 'old') + copy('after', 'new'),
        delete: copy('deleted', 'old'),
      };
      for (const [verb, body] of Object.entries(steps)) {
        await run(`create temp trigger "${table} ${verb}" after ${verb} on "${table}"
          when exists (select 1 from recording) begin ${body} end`);
      }
    }
    return new ChangeRecorder(db, columns);
  }

  /** Runs `work` on the rows as they would be after `assumed`, and rolls all back. */
  async rehearse<T>(assumed: readonly Change[], work: (db: Database) => Promise<T>): Promise<Rehearsal<T>> {
    let rehearsal: Rehearsal<T> | undefined;
    try {
      await this.db.transaction().execute(async (db) => {
        await applyChanges(db, assumed);
        await sql`insert into recording values (1)`.execute(db);
        const result = await work(db);
        const { rows } = await sql<Row>`select * from recorded order by rowid`.execute(db);
        rehearsal = { result, changes: [...this.changesIn(rows)] };
        throw REHEARSED;
      });
    } catch (error) {
      if (error !== REHEARSED) throw error;
    }
    return rehearsal as Rehearsal<T>;
  }

  private *changesIn(recorded: readonly Row[]): Generator<Change> {
    let before: Row = {};
    for (const copy of recorded) {
      const table = copy.source as keyof Tables;
      const row = Object.fromEntries((this.columns.get(table) ?? []).map((name, n) => [name, copy[`c${n}`]]));
      const keyOf = (whole: Row): Row => Object.fromEntries(KEYS[table].key.map((name) => [name, whole[name]]));
      if (table === 'events') {
        // Owners add events side by side, so each machine numbers them itself, and none can name one to the others.
        if (copy.image !== 'inserted') throw new UnusableStore('Shared state keeps all its events.');
        const { sequence: _, ...set } = row;
        yield { table, set };
      } else if (copy.image === 'inserted') yield { table, set: row };
      else if (copy.image === 'deleted') yield { table, key: keyOf(row) };
      else if (copy.image === 'before') before = row;
      else {
        const changed = Object.entries(row).filter(([name, value]) => value !== before[name]);
        if (changed.length > 0) yield { table, key: keyOf(before), set: Object.fromEntries(changed) };
      }
    }
  }
}

export async function applyChanges(db: Database, changes: readonly Change[]): Promise<void> {
  const anyTable = db as unknown as AnyDatabase;
  let inserts: Row[] = [];
  for (const [index, { table, key, set }] of changes.entries()) {
    if (key) {
      const matches = Object.entries(key).map(([name, value]) => sql`${sql.ref(name)} = ${value}`);
      const isRow = sql<boolean>`${sql.join(matches, sql` and `)}`;
      await (set
        ? anyTable.updateTable(table).set(set).where(isRow)
        : anyTable.deleteFrom(table).where(isRow)
      ).execute();
      continue;
    }
    inserts.push(set as Row);
    const next = changes[index + 1];
    if (next?.table === table && !next.key) continue;
    await writeRows(db, table, inserts, table === 'settings' ? KEYS.settings.key : undefined);
    inserts = [];
  }
}
