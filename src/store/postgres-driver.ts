// Connections to PostgreSQL that give and take the same values as SQLite's.
import {
  CompiledQuery,
  type DatabaseConnection,
  type Driver,
  type QueryResult,
  type TransactionSettings,
} from 'kysely';
import pg from 'pg';
import { StoreUnavailable, UnstorableValue } from './errors.js';

export const APPLICATION = 'convect';
/** A process that freezes in a transaction loses its locks after this, which is before it loses its leases. */
export const FROZEN_MS = 10_000;

/** By SQLSTATE: connections, resources, shutdowns, I/O, deadlocks, a standby, a frozen transaction, a lock. */
const UNAVAILABLE = /^(08|53|57|58|40|25006|25P03|55P03)/;
const UNSTORABLE = /^(22|54)/;

/** PostgreSQL's text cannot hold NUL, so it is written as two characters, of which the first is a noncharacter. */
const ESCAPE = '\uffff';
const escaped = (value: unknown): unknown =>
  typeof value === 'string' ? value.replaceAll(ESCAPE, `${ESCAPE}1`).replaceAll('\0', `${ESCAPE}0`) : value;
const unescaped = (text: string): string => text.replaceAll(`${ESCAPE}0`, '\0').replaceAll(`${ESCAPE}1`, ESCAPE);

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.TEXT, unescaped);

function explained(error: unknown): unknown {
  if (!(error instanceof pg.DatabaseError) || UNAVAILABLE.test(error.code ?? '')) return new StoreUnavailable(error);
  return UNSTORABLE.test(error.code ?? '') ? new UnstorableValue(`A value cannot be stored: ${error.message}`) : error;
}

/** `psql` takes `sslmode=require` to mean any certificate, so a URL that works there can fail here. */
function unreachable(error: NodeJS.ErrnoException): StoreUnavailable {
  if (!/CERT|SIGNATURE|ISSUER/.test(error.code ?? '')) return new StoreUnavailable(error);
  const advice =
    "Unlike psql, Convect checks the server's certificate and name with sslmode=require too. Add sslrootcert=FILE to the URL, with the certificate of the server's authority.";
  return new StoreUnavailable(new Error(`${error.message}. ${advice}`, { cause: error }));
}

export function openPool(url: string, max: number): pg.Pool {
  const pool = new pg.Pool({
    connectionString: url,
    application_name: APPLICATION,
    max,
    types,
    keepAlive: true,
    // One stays open, so that others can tell that this process is there.
    min: 1,
    idleTimeoutMillis: 60_000,
    connectionTimeoutMillis: 2 * FROZEN_MS,
    query_timeout: 120_000,
    idle_in_transaction_session_timeout: FROZEN_MS,
    // Otherwise each connection of a process that is cut off would get the lock in turn, and hold it for that long.
    lock_timeout: 3 * FROZEN_MS,
  });
  // The next query on a connection that was lost reports it. Unheard, these events would end the process.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  return pool;
}

class Connection implements DatabaseConnection {
  isBroken = false;
  isInTransaction = false;

  constructor(
    readonly client: pg.PoolClient,
    private readonly afterReply?: () => Promise<void>,
  ) {}

  async executeQuery<R>({ sql, parameters }: CompiledQuery): Promise<QueryResult<R>> {
    try {
      const { rows, rowCount } = await this.client.query(sql, parameters.map(escaped));
      // Others may be waiting for a transaction's locks.
      if (!this.isInTransaction) await this.afterReply?.();
      return { rows, numAffectedRows: BigInt(rowCount ?? 0) };
    } catch (thrown) {
      const error = explained(thrown);
      this.isBroken ||= error instanceof StoreUnavailable;
      throw error;
    }
  }

  async *streamQuery<R>(query: CompiledQuery): AsyncIterableIterator<QueryResult<R>> {
    yield await this.executeQuery(query);
  }
}

export class PoolDriver implements Driver {
  /** `afterReply` may hold a reply back from whoever asked. */
  constructor(
    private readonly pool: pg.Pool,
    private readonly afterReply?: () => Promise<void>,
  ) {}

  async init(): Promise<void> {}

  async acquireConnection(): Promise<Connection> {
    const client = await this.pool.connect().catch((error) => Promise.reject(unreachable(error)));
    return new Connection(client, this.afterReply);
  }

  /** The level is always named: the locks rely on each statement seeing what was committed before it. */
  async beginTransaction(
    connection: Connection,
    { isolationLevel = 'read committed' }: TransactionSettings,
  ): Promise<void> {
    connection.isInTransaction = true;
    await connection.executeQuery(CompiledQuery.raw(`begin isolation level ${isolationLevel}`));
  }

  async commitTransaction(connection: Connection): Promise<void> {
    connection.isInTransaction = false;
    await connection.executeQuery(CompiledQuery.raw('commit'));
  }

  /** A broken connection is closed instead, which rolls back too. */
  async rollbackTransaction(connection: Connection): Promise<void> {
    if (!connection.isBroken) await connection.executeQuery(CompiledQuery.raw('rollback'));
  }

  async releaseConnection({ client, isBroken }: Connection): Promise<void> {
    client.release(isBroken);
  }

  destroy(): Promise<void> {
    return this.pool.end();
  }
}
