// The suite's own PostgreSQL, on a small disk.
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { query } from '../support/postgres.js';
import { until } from './chance.js';
import { smallDisk } from './disk.js';

/** Records who wrote each resource's row, and who held its stack's lease just then. */
const AUDIT = `
  create table audit (writer text, holder text);
  create function audit() returns trigger language plpgsql as $$ begin
    insert into audit select session_user, holder from roots where id = coalesce(new."rootId", old."rootId");
    return null;
  end $$;
  create trigger audit after insert or update or delete on resources for each row execute function audit()`;

export async function startPostgres(folder, port) {
  const disk = smallDisk(join(folder, 'data'), 256);
  const control = (verb) => promisify(execFile)('.ci/postgres', [verb, folder, String(port)]);
  const urlFor = (role, through = port) => `postgres://${role}@127.0.0.1:${through}/postgres`;
  const url = urlFor('convect');
  const ask = (text) => query(url, text);
  await control('start');
  await ask(`alter system set max_wal_size = '64MB'`);
  // The server cannot stop while a process that was cut off is logging in, and by default waits a minute for it.
  await ask(`alter system set authentication_timeout = '3s'`);
  await ask('select pg_reload_conf()');

  async function isBack() {
    // A full disk can end the server.
    if (!existsSync(join(folder, 'data', 'postmaster.pid'))) await control('start').catch(() => {});
    return ask('select 1').catch(() => false);
  }

  return {
    url,
    disk,
    stop: control,
    refusedWrites: () => readFileSync(join(folder, 'log'), 'utf8').split('No space left on device').length - 1,
    async comeBack() {
      if (!(await until(60, isBack))) throw new Error('PostgreSQL did not come back.');
    },
    /** Each process logs in under its own name, which is how the audit tells them apart. */
    async urlFor(name, through) {
      await ask(`create role ${name} superuser login`);
      return urlFor(name, through);
    },
    startAudit: () => ask(AUDIT),
    audit: () => ask('select writer, holder, count(*)::int as rows from audit group by 1, 2'),
  };
}
