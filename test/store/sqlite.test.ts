import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { openSqlite } from '../../src/store/sqlite.js';
import { scratchFolder } from '../../src/testing/cloud.js';

function newFile() {
  const folder = scratchFolder();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return join(folder, 'test.db');
}

test('text with a NUL is read whole and can be searched for, also from a file of release 0.1', async () => {
  const file = newFile();
  const old = new DatabaseSync(file);
  old.exec("create table notes (body text, size integer); insert into notes values (cast(x'610062' as text), 1e18)");
  old.close();
  const { db } = openSqlite(file);
  onTestFinished(() => db.destroy());
  await sql`insert into notes values (${'a\0é'}, 2)`.execute(db);
  const find = async (body) => (await sql`select * from notes where body = ${body}`.execute(db)).rows;
  expect(await find('a\0b')).toEqual([{ body: 'a\0b', size: 1e18 }]);
  expect(await find('a\0é')).toEqual([{ body: 'a\0é', size: 2 }]);
  expect(await find('a')).toEqual([]);
});

test('a closed database is one whole file', async () => {
  const file = newFile();
  const { db } = openSqlite(file);
  await sql`create table notes (body text)`.execute(db);
  await db.destroy();
  copyFileSync(file, `${file}.copy`);
  const copy = openSqlite(`${file}.copy`).db;
  onTestFinished(() => copy.destroy());
  expect((await sql`select * from notes`.execute(copy)).rows).toEqual([]);
});

test('a file that is no database is refused with its path', () => {
  const file = newFile();
  writeFileSync(file, 'not a database'.repeat(100));
  expect(() => openSqlite(file)).toThrow(`The database ${file} is damaged`);
});
