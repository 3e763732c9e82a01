// Gives each state folder that a test opens a PostgreSQL database, so that the same tests run on both stores.
import { afterAll } from 'vitest';
import { Runtime } from '../../src/runtime/index.js';
import { dropDatabase, newDatabase } from './postgres.js';

const databases = new Map();
const open = Runtime.open;

Runtime.open = async (options) => {
  if (options.db || !options.env) return open(options);
  if (!databases.has(options.state)) databases.set(options.state, await newDatabase());
  // A sandbox passes these variables on to the commands that it runs.
  options.env.CONVECT_DB = databases.get(options.state);
  return open(options);
};

afterAll(() => {
  Runtime.open = open;
  return Promise.all([...databases.values()].map((url) => dropDatabase(url)));
});
