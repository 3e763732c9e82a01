import { readdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Cipher } from '../../src/store/cipher.js';
import { FORMAT, Store } from '../../src/store/index.js';
import { finalizeStatements } from '../../src/store/sqlite.js';
import { startSandbox } from '../../src/testing/index.js';
import { folderWith } from '../api/support.js';
import { databaseOf } from '../support/database.js';
import { brief, hot, os } from '../support/templates.js';
import { emptyDatabase, expectWhole, run, stateOfFormat } from './support.js';

async function copied() {
  const [state, db] = [stateOfFormat(1), await emptyDatabase()];
  expect((await run(state, 'db', 'copy', db)).rows).toMatchObject({ roots: 4, deployments: 1, snapshots: 1 });
  return { state, db };
}

test('state of the first format opens, whole', async () => {
  const state = stateOfFormat(1);
  expect(await run(state, 'db', 'migrate')).toEqual({ from: 1, to: FORMAT });
  await expectWhole(state);
});

test('state of the second format opens, whole, with its environment, protection and marks', async () => {
  const state = stateOfFormat(2);
  expect(await run(state, 'db', 'migrate')).toEqual({ from: 2, to: FORMAT });
  await expectWhole(state);

  const { changes, stack_changes, kept } = await run(state, 'plan', 'kept', join(state, 'kept.yaml'));
  expect([brief(changes), stack_changes, kept.parameters]).toEqual([['replace note'], [], ['size']]);
  expect((await run(state, 'down', 'kept', '--yes')).error.message).toContain('protected in it: data');
});

test.for([
  ['missing', (file) => rmSync(file), 'missing or empty'],
  ['empty', (file) => writeFileSync(file, ''), 'missing or empty'],
  ['cut short', (file) => truncateSync(file, 6000), 'is damaged'],
  ['no database', (file) => writeFileSync(file, 'x'.repeat(9000)), 'is damaged'],
])('a database that is %s is refused beside its key, with its path', async ([, spoil, words]) => {
  const state = folderWith();
  const file = join(state, 'convect.db');
  await (await Store.open(state)).close();
  spoil(file);
  await expect(Store.open(state)).rejects.toThrow(new RegExp(`${file}.*${words}`));
});

test('a copy is whole, and never goes over other state', async () => {
  const { state, db } = await copied();
  expect((await run(state, 'db', 'copy', db)).error.message).toContain('is not empty');
  await expectWhole(state, db);
});

test('a backup is a private file that opens as the state, and overwrites nothing', async () => {
  const { state, db } = await copied();
  const folder = folderWith();
  const file = join(folder, 'backup.db');
  await run(state, 'db', 'backup', file, '--db', db);
  expect([readdirSync(folder), statSync(file).mode & 0o777]).toEqual([['backup.db'], 0o600]);
  expect((await run(state, 'db', 'backup', file, '--db', db)).error.message).toContain('exists');
  expect((await run(folderWith(), 'db', 'backup', `${file}2`)).error.message).toContain('holds no state');
  await expectWhole(state, file);
});

test("after a rotation the old key opens nothing, and guests' URLs stay as they were", async () => {
  const { state, db } = await copied();
  const keyFile = join(state, 'convect.key');
  const old = readFileSync(keyFile, 'utf8');
  {
    await using _inUse = await Store.open(state, { db });
    expect((await run(state, 'db', 'rotate-key', '--db', db)).error.message).toMatch(/Stop (it|them) first/);
    expect(readFileSync(keyFile, 'utf8')).toBe(old);
  }
  await finalizeStatements();
  expect((await run(state, 'db', 'rotate-key', '--db', db)).values).toBeGreaterThan(10);
  const [newest, ...former] = readFileSync(keyFile, 'utf8').trim().split('\n');
  expect(former).toEqual([old.trim()]);
  // Like an older backup, or a rotation that was cut short, the original still has the former key.
  await (await Store.open(state)).close();

  writeFileSync(keyFile, old);
  await expect(Store.open(state, { db })).rejects.toThrow('not the one that this database was written with');
  writeFileSync(keyFile, `\ufeff${newest}\r\n`);
  {
    await using store = await Store.open(state, { db });
    const tables = (await databaseOf(store).introspection.getTables()).map(({ name }) =>
      databaseOf(store).selectFrom(name).selectAll(),
    );
    const values = (await Promise.all(tables.map((table) => table.execute()))).flat().flatMap(Object.values);
    const oldCipher = new Cipher(Buffer.from(old, 'base64'));
    expect(values.filter((value) => /^aes1:/.test(value) && oldCipher.canOpen(value))).toEqual([]);
  }
  await expectWhole(state, db);
});

test("a rotation can end guests' keys, and seals secret ids anew", async () => {
  await using sandbox = await startSandbox();
  const parameters = { name: { type: 'string', hidden: true, default: 'a-hidden-name' } };
  const template = { ...hot({ key: os('Nova::KeyPair', { name: { get_param: 'name' } }) }), parameters };
  const { id } = await sandbox.up('app', template);
  const db = join(folderWith(), 'copy.db');
  await sandbox.runtime.store.copyTo(db);
  async function rotate(options) {
    await using store = await Store.open(sandbox.runtime.folder, { db });
    const [{ physicalId }] = await store.tree(id).resources.find(id, { name: 'key' });
    expect([physicalId, readFileSync(db, 'latin1').includes(physicalId)]).toEqual(['a-hidden-name', false]);
    await store.rotateKey(options);
    return store.keys.deriveForGuest('a URL');
  }
  const [first, kept] = [await rotate({}), await rotate({ endsGuestKeys: true })];
  const [fresh, keptAgain] = [await rotate({}), await rotate({})];
  expect([kept, keptAgain]).toEqual([first, fresh]);
  expect(fresh).not.toBe(first);
});

test('a newer format is refused', async () => {
  const [state, db] = [folderWith(), await emptyDatabase()];
  await using store = await Store.open(state, { db });
  await databaseOf(store).updateTable('settings').set({ value: '999' }).where('name', '=', 'version').execute();
  expect((await run(state, 'db', 'migrate', '--db', db)).error.message).toContain('Upgrade Convect');
  expect(await databaseOf(store).selectFrom('settings').select('value').execute()).toContainEqual({ value: '999' });
});

test('any text is stored as it is', async () => {
  await using sandbox = await startSandbox();
  const text = 'a\0b \uffff0 \uffff é 😀';
  await sandbox.up('odd', { ...hot({ [text]: os('Heat::None') }), description: text });
  const [{ description }, [{ name }]] = [await sandbox.stacks.show('odd'), await sandbox.stacks.resources('odd')];
  expect([description, name]).toEqual([text, text]);
});
