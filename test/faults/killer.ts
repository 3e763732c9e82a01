// A stack that kills each worker that takes it, while other users go on working.
import { until } from './chance.js';
import { restart } from './process-faults.js';
import { Tenant } from './tenant.js';

const NEVER_SECONDS = 300;

export async function meetKiller(world) {
  const { tally } = world;
  const tenant = new Tenant(world, 99);
  const restarts = [];
  const stop = world.cloud.intercept(async ({ stack, process, method, path }, proceed) => {
    if (stack !== 'stack99x0' || method !== 'POST' || path.startsWith('/identity')) return proceed();
    if (process.isExpectedToRun) restarts.push(process.end('SIGKILL').then(() => restart(process)));
    return 'drop';
  });
  const stack = await tenant.create({ net: { type: 'OS::Neutron::Net' } });
  const ended = (db) =>
    db.selectFrom('stacks').selectAll().where('id', '=', stack.id).where('status', '=', 'FAILED').executeTakeFirst();
  const row = await until(NEVER_SECONDS, () => world.read(ended));
  stop();
  await Promise.all(restarts);
  tally.check(row?.reason.includes('in a row died'), `The stack that kills its owners has not failed: ${row?.reason}`);
  tally.check(restarts.length <= 5, `One stack killed ${restarts.length} workers.`);
  tally.land('a stack kills each of its owners');
  await tenant.removeAll();
}
