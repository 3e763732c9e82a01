import { type Driver, Kysely, PostgresDialect, sql } from 'kysely';
import type { Pool } from 'pg';
import type { Backend } from './backend.js';
import { UnusableStore } from './errors.js';
import { APPLICATION, FROZEN_MS, openPool, PoolDriver } from './postgres-driver.js';
import { inShortTurn } from './short-turns.js';
import type { Database, Tables } from './tables.js';

export { openPool };

/** On this channel, each notification is the id of a root stack that has news for its owner. */
export const NEWS_CHANNEL = 'convect_news';

const CONNECTIONS = { usual: 7, urgent: 9 };

const EVERYTHING = sql`hashtextextended('convect', 0)`;
const OTHERS = sql`pg_stat_activity where datname = current_database() and application_name = ${APPLICATION} and pid != pg_backend_pid()`;

/** The server's own timeout misses a process that froze halfway through sending a statement or reading a reply. */
async function endFrozenTransactions(db: Database): Promise<void> {
  const isOld = sql`state_change < now() - ${FROZEN_MS} * interval '1 millisecond'`;
  const isStuck = sql`state = 'active' and wait_event_type = 'Client' and ${isOld}`;
  await sql`select pg_terminate_backend(pid) from ${OTHERS} and ${isStuck}`.execute(db);
}

/** Has one of the pool's connections receive the notifications on `NEWS_CHANNEL`. */
export async function listenForNews(client: { query(text: string): Promise<unknown> }): Promise<void> {
  await client.query(`listen ${NEWS_CHANNEL}`);
}

function databaseOn(pool: Pool, afterReply?: () => Promise<void>): Database {
  const dialect = new PostgresDialect({ pool });
  dialect.createDriver = (): Driver => new PoolDriver(pool, afterReply);
  return new Kysely<Tables>({ dialect });
}

export function openPostgres(url: string): Backend {
  const [pool, urgentPool] = [openPool(url, CONNECTIONS.usual), openPool(url, CONNECTIONS.urgent)];
  const db = databaseOn(pool, inShortTurn);
  const name = url.replace(/\/\/.*@/, '//').replace(/\?.*/, '');

  return {
    kind: 'postgres',
    db,
    urgentDb: databaseOn(urgentPool),
    name,
    async lock(transaction, scope) {
      const locks =
        scope === undefined
          ? sql`pg_advisory_xact_lock(${EVERYTHING})`
          : sql`pg_advisory_xact_lock_shared(${EVERYTHING}), pg_advisory_xact_lock(hashtextextended(${scope}, 1))`;
      await sql`select ${locks}`.execute(transaction);
    },
    async announce(transaction, rootId) {
      await sql`select pg_notify(${NEWS_CHANNEL}, ${rootId})`.execute(transaction);
    },
    snapshot: (work) => db.transaction().setIsolationLevel('repeatable read').execute(work),
    endFrozenTransactions: () => endFrozenTransactions(db),
    async claimAlone() {
      const { rows } = await sql`select pid from ${OTHERS}`.execute(db);
      if (rows.length >= pool.totalCount + urgentPool.totalCount)
        throw new UnusableStore(`Other Convect processes are connected to ${name}. Stop them first.`);
    },
  };
}
