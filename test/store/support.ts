import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { extract } from 'tar';
import { expect, onTestFinished } from 'vitest';
import { localAccess, Runtime, Stacks } from '../../src/runtime/index.js';
import { COMMAND, folderWith } from '../api/support.js';
import { databaseOf } from '../support/database.js';
import { dropDatabase, newDatabase, SERVER } from '../support/postgres.js';

/**
 * A state folder that an earlier release wrote, on the sandbox. `shown.json` holds what its commands printed.
 * `web` is the example, with a snapshot; `app` has secrets, a deployment and a group; `half` was interrupted at a hook.
 * Format 2 also has `kept`, with an environment, a key pair, a protected volume and a value marked unhealthy.
 */
export function stateOfFormat(format) {
  const state = folderWith();
  extract({ file: join(import.meta.dirname, `format-${format}.tar.gz`), cwd: state, sync: true });
  return state;
}

export function run(state, ...args) {
  return new Promise((resolve) => {
    const env = { PATH: process.env.PATH, CONVECT_STATE: state };
    execFile(process.execPath, [COMMAND, ...args, '--json'], { env }, (_error, stdout) => resolve(JSON.parse(stdout)));
  });
}

/** An empty database of the kind that the tests run on. */
export async function emptyDatabase() {
  if (!SERVER) return join(folderWith(), 'other.db');
  const url = await newDatabase();
  onTestFinished(() => dropDatabase(url));
  return url;
}

/** All that the earlier release showed is still there, and each stack can go on. */
export async function expectWhole(state, db = join(state, 'convect.db')) {
  const shown = JSON.parse(readFileSync(join(state, 'shown.json'), 'utf8'));
  await using runtime = await Runtime.open({ state, db, env: {} });
  const stacks = new Stacks(runtime, localAccess(runtime));
  const outputs = async (name) =>
    Object.fromEntries((await stacks.outputs(name)).map(({ key, json }) => [key, JSON.parse(json)]));
  async function finish({ id }) {
    await runtime.supervisor.released(id);
    return (await stacks.show(id, { outputs: false })).status;
  }

  expect(await stacks.list()).toMatchObject(shown.list);
  for (const name of shown.list.map((stack) => stack.name)) {
    expect({ ...(await stacks.show(name)), outputs: await outputs(name) }).toMatchObject(shown[`show ${name}`]);
    for (const part of ['resources', 'events', 'history'])
      expect(await stacks[part](name)).toMatchObject(shown[`${part} ${name}`]);
  }
  expect(await stacks.snapshots('web')).toMatchObject(shown['snapshot list web']);
  expect(await databaseOf(runtime.store).selectFrom('published').select('name').execute()).toEqual([
    { name: 'member' },
  ]);

  for (const name of ['web', 'app']) expect((await stacks.plan(name, { repair: true })).changes).toEqual([]);
  await stacks.signal('app', 'grow');
  await finish(await stacks.show('app'));
  expect((await outputs('app')).size).toBe(3);
  // Its time would have run out since the file was written.
  await databaseOf(runtime.store).updateTable('stacks').set({ timeoutMinutes: 1e9 }).execute();
  await stacks.clearHook('half', 'second', 'pre-create');
  expect(await finish(await stacks.show('half'))).toBe('CREATE_COMPLETE');
  expect(await finish(await stacks.up('web', { snapshot: 'first' }))).toBe('RESTORE_COMPLETE');
  expect(await finish(await stacks.down('web'))).toBe('DELETE_COMPLETE');
}
