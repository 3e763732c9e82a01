// These need CONVECT_TEST_POSTGRES.
import { onTestFinished, test } from 'vitest';
import { eventually, hot, startWorld, value } from '../api/support.js';
import { dropDatabase, newDatabase, query } from '../support/postgres.js';

test('a worker outlives jobs that it cannot mark as done, and takes jobs again', async () => {
  const db = await newDatabase();
  onTestFinished(() => dropDatabase(db));
  const { as, log } = await startWorld({ db });
  const ask = (text) => query(db, text);
  const api = await as('demo');
  const create = (name) => api.create(name, hot({ one: value() }));
  await ask(`
    create function refuse() returns trigger language plpgsql as $$ begin
      perform pg_sleep(0.3);
      raise 'The disk is full';
    end $$;
    create trigger refuse before delete on graphile_worker._private_jobs for each row execute function refuse()`);

  await Promise.all(['a', 'b', 'c'].map(create));
  await eventually(() => JSON.stringify(log)).toContain('Failed to complete jobs');
  await ask('drop trigger refuse on graphile_worker._private_jobs');

  await create('later');
  await eventually(() => ask('select key from graphile_worker.jobs where locked_at is null')).toEqual([]);
});
