// Faults of processes. Each strikes one that is at work, and says whether it did.
import { setTimeout as sleep } from 'node:timers/promises';
import { SUSPECT_FAILURES } from '../../src/engine/ownership/failures.js';
import { until } from './chance.js';
import { isChange } from './cloud.js';

const WAIT_SECONDS = 5;
const NEVER_SECONDS = 120;
const isCreate = ({ method, path }) => method === 'POST' && /\/(networks|routers|ports|servers|volumes)$/.test(path);

/** Claims the next free worker that makes such a call, and lets `strike` deal with the call. */
async function ambush(world, isWanted, strike) {
  // A stack whose owners are struck time after time is rightly taken for one that kills them.
  const suspect = (db) => db.selectFrom('roots').select('id').where('failures', '>=', SUSPECT_FAILURES).execute();
  if ((await world.read(suspect))?.length) return undefined;
  let worker;
  // A call that another fault has held up can still come here after `stop`.
  let isOver = false;
  const stop = world.cloud.intercept((call, proceed) => {
    if (isOver || worker || !call.process.isReady || !world.workers.includes(call.process) || !isWanted(call))
      return proceed();
    worker = call.process;
    worker.isReady = false;
    return strike(worker, proceed);
  });
  await until(WAIT_SECONDS, () => worker);
  isOver = true;
  stop();
  return worker;
}

/** Waits until each of the stacks has had another owner, and records how long that took. */
async function awaitTakeover(world, kind, held, since) {
  const { tally, options } = world;
  await Promise.all(
    held.map(async ({ id, name, fence }) => {
      const moved = (db) =>
        db
          .selectFrom('roots')
          .select('id')
          .where('id', '=', id)
          .where((is) => is.or([is('fence', '>', fence), is('holder', 'is', null)]))
          .executeTakeFirst();
      const hasMoved = await until(NEVER_SECONDS, () => world.read(moved));
      const seconds = (Date.now() - since) / 1000;
      tally.tookOver(kind, seconds);
      tally.check(hasMoved && seconds <= options.takeover, `${name} waited ${seconds} s for a ${kind}.`);
    }),
  );
}

const heldBy = async (world, { pid }) =>
  (await until(NEVER_SECONDS, () => world.leases())).filter((lease) => lease.pid === pid);

/** As a supervisor would. A start fails while the database or Keystone is out of reach. */
export async function restart(process) {
  let failure;
  const start = () =>
    process.start().then(
      () => true,
      (error) => {
        failure = error;
      },
    );
  if (!(await until(NEVER_SECONDS, start))) throw failure;
}

async function killWorker(world, isWanted, strike) {
  const worker = await ambush(world, isWanted, strike);
  if (!worker) return false;
  await worker.ended;
  const since = Date.now();
  await Promise.all([awaitTakeover(world, 'killed worker', await heldBy(world, worker), since), restart(worker)]);
  return true;
}

export const PROCESS_FAULTS = {
  'worker: SIGKILL': (world, dice) =>
    killWorker(world, isChange, (worker, proceed) => {
      void dice.pause(0, 40).then(() => worker.end('SIGKILL'));
      return proceed();
    }),

  'worker: SIGKILL, and its create lands seconds later': (world, dice) =>
    killWorker(world, isCreate, async (worker, proceed) => {
      await worker.end('SIGKILL');
      await dice.pause(2000, 4000);
      return proceed();
    }),

  async 'worker: SIGTERM'(world) {
    const worker = await ambush(world, isChange, (each, proceed) => {
      void each.end('SIGTERM');
      return sleep(100).then(proceed);
    });
    if (!worker) return false;
    const code = await Promise.race([worker.ended, sleep(NEVER_SECONDS * 1000, 'nothing', { ref: false })]);
    if (code === 'nothing') throw new Error(`${worker.name} did not drain.`);
    world.tally.check(code === 0, `${worker.name} drained, and exited with ${code}.`);
    await restart(worker);
    return true;
  },

  async 'API: SIGKILL'(world, dice) {
    const busy = () => world.apis.find(({ requests }) => requests > 0);
    await dice.pause(0, 100);
    const api = await until(WAIT_SECONDS, busy, 5);
    if (!api) return false;
    await api.end('SIGKILL');
    await restart(api);
    return true;
  },
};

/** Takes a worker out until it has lost its stacks. Once it is back, it must not touch those. */
const outage = (kind, takeOut, bringBack) => async (world, dice) => {
  const { tally } = world;
  let since;
  const worker = await ambush(world, isChange, (each, proceed) => {
    since = dice
      .pause(0, 30)
      .then(() => takeOut(each))
      .then(Date.now);
    return proceed();
  });
  if (!worker) return false;
  const outAt = await since;
  const lost = await heldBy(world, worker);
  await awaitTakeover(world, kind, lost, outAt);

  const stop = world.cloud.intercept(async (call, proceed) => {
    if (call.process === worker && isChange(call) && lost.some(({ name }) => name === call.stack)) {
      const leases = await world.leases();
      const hasItAgain = leases?.some(({ name, pid }) => name === call.stack && pid === worker.pid) ?? true;
      tally.check(hasItAgain, `${worker.name} came back and sent ${call.method} ${call.path} for ${call.stack}.`);
    }
    return proceed();
  });
  bringBack(worker);
  await sleep(3000).finally(stop);
  worker.isReady = true;
  return lost.length > 0;
};

export const FREEZES = {
  'worker: frozen past its lease, then woken': outage(
    'frozen worker',
    ({ child }) => child.kill('SIGSTOP'),
    ({ child }) => child.kill('SIGCONT'),
  ),
  'worker: cut off from the database past its lease': outage(
    'worker that was cut off',
    ({ relay }) => relay.cut(),
    ({ relay }) => relay.heal(),
  ),
};
