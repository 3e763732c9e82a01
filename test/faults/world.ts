// What the faults land on: a cluster on PostgreSQL, or one service on SQLite.

import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Store, StoreUnavailable } from '../../src/store/index.js';
import { databaseOf } from '../support/database.js';
import { startCloud } from './cloud.js';
import { smallDisk } from './disk.js';
import { startPostgres } from './postgres.js';
import { Process } from './process.js';
import { startRelay } from './relay.js';

class World {
  apis = [];
  workers = [];
  /** Rises when the database is stopped and when it is back, so it is odd while it is down. */
  databaseEpoch = 0;
  /** By a stack's name: resolves when the creates that the cloud is holding back have landed. */
  lateCreates = new Map();
  /** The names of the stacks that are about to be deleted. A create that lands after the delete is beyond Convect. */
  ending = new Set();

  constructor(options, tally, name) {
    Object.assign(this, { options, tally, folder: join(options.scratch, name) });
    mkdirSync(this.folder, { recursive: true });
  }

  get processes() {
    return [...this.apis, ...this.workers];
  }

  /** Gives nothing while the database is down. */
  read(query) {
    return query(databaseOf(this.store)).catch((error) => {
      if (!(error instanceof StoreUnavailable)) throw error;
    });
  }

  /** The stacks that a process holds, each with the `pid` of that process. */
  async leases() {
    const rows = await this.read((db) =>
      db
        .selectFrom('roots')
        .innerJoin('stacks', 'stacks.id', 'roots.id')
        .select(['roots.id', 'name', 'holder', 'fence'])
        .where('holder', 'is not', null)
        .execute(),
    );
    return rows?.map((row) => ({ ...row, pid: JSON.parse(row.holder).pid }));
  }

  async close() {
    const codes = await Promise.all(this.processes.map((each) => each.end('SIGTERM')));
    this.tally.check(
      codes.every((code) => code === 0),
      `At the end, the processes exited with ${codes}.`,
    );
    await this.store.close();
    await this.cloud.close();
  }
}

export async function startCluster(options, tally) {
  const world = new World(options, tally, 'cluster');
  const state = join(world.folder, 'state');
  world.cloud = await startCloud(join(world.folder, 'cloud.db'));
  world.postgres = await startPostgres(join(options.scratch, 'postgres'), options.port);
  world.disk = world.postgres.disk;
  world.store = await Store.open(state, { db: world.postgres.url });
  await world.postgres.startAudit();
  async function install(name, command) {
    const relay = await startRelay(options.port);
    const db = await world.postgres.urlFor(name, relay.port);
    return Object.assign(await new Process(world, name, command).install({ state, db, worker: false }), { relay });
  }
  for (const name of ['api1', 'api2']) world.apis.push(await install(name, 'serve'));
  for (const name of ['worker1', 'worker2', 'worker3']) world.workers.push(await install(name, 'worker'));
  await Promise.all(world.processes.map((each) => each.start()));
  return world;
}

export async function startOnSqlite(options, tally) {
  const world = new World(options, tally, 'sqlite');
  const state = join(world.folder, 'disk');
  world.cloud = await startCloud(join(world.folder, 'cloud.db'));
  world.disk = smallDisk(state, 64);
  world.store = await Store.open(state);
  world.apis.push(await new Process(world, 'service', 'serve').install({ state }));
  await world.apis[0].start();
  return world;
}
