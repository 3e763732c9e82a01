// Faults of the database. Each says whether it met work.
import { until } from './chance.js';
import { Client } from './client.js';

const restart = (how) => async (world, dice) => {
  if (!(await until(5, async () => (await world.leases())?.length))) return false;
  await world.postgres.stop(how);
  world.databaseEpoch++;
  await Promise.all([new Client(world, 'demo', dice).call('GET', '/stacks'), dice.pause(300, 2000)]);
  world.databaseEpoch++;
  await world.postgres.comeBack();
  return true;
};

/** Keeps the disk full until `refusals` has risen, and then some more. */
async function fillDisk({ disk }, dice, refusals) {
  const before = refusals();
  const isMet = await until(8, () => {
    disk.fill();
    return refusals() > before;
  });
  await dice.pause(500, 2000);
  disk.free();
  return isMet;
}

export const POSTGRES_FAULTS = {
  'PostgreSQL: clean restart': restart('stop'),
  'PostgreSQL: crash': restart('crash'),
  async 'PostgreSQL: disk full'(world, dice) {
    const isMet = await fillDisk(world, dice, world.postgres.refusedWrites);
    await world.postgres.comeBack();
    return isMet;
  },
};

export const SQLITE_FAULTS = {
  'SQLite: disk full': (world, dice) => fillDisk(world, dice, () => world.apis[0].storeErrors),
};
