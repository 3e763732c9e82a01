// A job only names a stack that needs an owner. It may be lost or repeated: who may write is the store's business.
import { sql } from 'kysely';
import type { Database } from './tables.js';

export const JOB_TASK = 'attend';

/** The largest priority, and so the last in line, that the job engine stores. */
const LAST = 32_767;

/** A project's stacks go behind those of projects that have fewer operations in progress. */
export async function addJob(db: Database, rootId: string): Promise<void> {
  const priority = db
    .selectFrom('operations')
    .innerJoin('stacks', 'stacks.id', 'operations.rootId')
    .select(sql`least(count(*), ${sql.lit(LAST)})::int`.as('busy'))
    .where('operations.status', '=', 'IN_PROGRESS')
    .where('stacks.projectId', '=', db.selectFrom('stacks').select('projectId').where('id', '=', rootId));
  await sql`select graphile_worker.add_job(${JOB_TASK}, ${JSON.stringify({ rootId })}, job_key => ${rootId},
    job_key_mode => 'preserve_run_at', max_attempts => 1, priority => ${priority})`.execute(db);
}
