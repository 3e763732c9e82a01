// Rounds of work under faults. After each, all comes to rest and is checked.
import { databaseOf } from '../support/database.js';
import { chance } from './chance.js';
import { checkAll, inventory } from './checks.js';
import { CALL_FAULTS, spoilCalls } from './cloud-faults.js';
import { meetKiller } from './killer.js';
import { Tenant } from './tenant.js';

const ROUNDS_TO_LAND = 4;

/** The lanes run side by side. Each takes its `faults` in turn, with a `pause` before each. */
export async function runRounds(world, { lanes, stacks, seconds, faults }) {
  const { tally, options } = world;
  const before = inventory(world);
  const tenants = Array.from({ length: stacks }, (_, number) => new Tenant(world, number));
  const check = () =>
    checkAll(
      world,
      tenants.flatMap((tenant) => tenant.stacks),
      before,
    );
  const timesOf = (kind) => tally.landed.get(kind) ?? 0;
  const kinds = [...Object.keys(CALL_FAULTS), ...lanes.flatMap((lane) => Object.keys(lane.faults))];
  const isDone = () => tally.total >= faults && kinds.every(timesOf);

  async function strike(lane, dice, goesOn) {
    for (await dice.pause(...lane.pause); goesOn(); await dice.pause(...lane.pause)) {
      const [kind] = Object.keys(lane.faults).sort((a, b) => timesOf(a) - timesOf(b));
      if (await lane.faults[kind](world, dice)) tally.land(kind);
    }
  }

  for (let round = 1; !isDone() && tally.violations.size === 0; round++) {
    const end = Date.now() + seconds * 1000;
    let isStriking = true;
    const stopSpoiling = spoilCalls(world, round);
    const striking = lanes.map((lane, i) =>
      strike(lane, chance(options.seed, `lane ${i} ${round}`), () => Date.now() < end && !isDone()),
    );
    const struck = Promise.all(striking).then(() => {
      isStriking = false;
      stopSpoiling();
    });
    await Promise.all([struck, ...tenants.map((tenant) => tenant.workWhile(() => isStriking))]);
    await Promise.all(tenants.map((tenant) => tenant.outlastLateCreates()));
    await check();
    tally.count('rounds checked');
    tally.say(`Round ${round} is checked. ${tally.total} faults have landed.`);
    const missing = kinds.filter((kind) => !timesOf(kind));
    tally.check(round < ROUNDS_TO_LAND || missing.length === 0, `These never landed: ${missing.join('; ')}.`);
  }
  if (world.workers.length > 0) {
    let isKilling = true;
    const killed = meetKiller(world).finally(() => (isKilling = false));
    await Promise.all([killed, ...tenants.slice(0, 2).map((tenant) => tenant.workWhile(() => isKilling))]);
    tally.say('A stack has killed its owners.');
  }
  await Promise.all(tenants.map((tenant) => tenant.removeAll()));
  await check();
  const retries = await databaseOf(world.store)
    .selectFrom('events')
    .select('time')
    .where('reason', 'like', 'Trying%')
    .execute();
  tally.count('attempts that an owner repeated by itself', retries.length);
  tally.count('trusts left in Keystone', world.cloud.own.list('trusts').length);
  await world.close();
}
