// Looking after the database.
import { existsSync, linkSync, rmSync, writeFileSync } from 'node:fs';
import { readConfig } from '../../api/config.js';
import { databaseOf, stateFolder } from '../../runtime/runtime.js';
import { FORMAT, Store } from '../../store/index.js';
import type { CommonFlags } from '../options.js';
import { counted, print, printJson } from '../output.js';

interface DbFlags extends CommonFlags {
  readonly db?: string;
  readonly config?: string;
}

async function openStore(flags: DbFlags, mayCreate = false): Promise<Store> {
  const config = flags.config ? await readConfig(flags.config) : undefined;
  const options = { db: databaseOf(flags.db ?? config?.db), keyFile: config?.key_file, mayCreate };
  return Store.open(stateFolder(flags.state ?? config?.state), options);
}

function report(flags: DbFlags, result: object, text: string): void {
  if (flags.json) printJson(result);
  else print(text);
}

async function copyTo(
  store: Store,
  db: string,
): Promise<{ name: string; rows: Record<string, number>; total: string }> {
  const { name, rows } = await store.copyTo(db);
  return {
    name,
    rows,
    total: counted(
      Object.values(rows).reduce((sum, count) => sum + count),
      'row',
    ),
  };
}

export async function migrate(flags: DbFlags): Promise<void> {
  await using store = await openStore(flags, true);
  const { foundFormat: from, name } = store;
  const text = from === FORMAT ? `already has format ${FORMAT}` : `now has format ${FORMAT}`;
  report(flags, { from, to: FORMAT }, `${name} ${text}.`);
}

export async function backup(file: string, flags: DbFlags): Promise<void> {
  if (existsSync(file)) throw new Error(`${file} exists. A backup never overwrites a file.`);
  await using store = await openStore(flags);
  // So that a backup which is cut short cannot be taken for a whole one.
  const draft = `${file}.${process.pid}.partial`;
  writeFileSync(draft, '', { mode: 0o600, flag: 'wx' });
  try {
    const { rows, total } = await copyTo(store, draft);
    linkSync(draft, file);
    report(flags, { file, rows }, `Wrote ${total} to ${file}. To read it takes the key in ${store.keyFile}.`);
  } finally {
    rmSync(draft);
  }
}

export async function copy(target: string, flags: DbFlags): Promise<void> {
  await using store = await openStore(flags);
  const { name, rows, total } = await copyTo(store, target);
  report(flags, { to: name, rows }, `Copied ${total} to ${name}. It has the same key, in ${store.keyFile}.`);
}

export async function rotateKey(flags: DbFlags): Promise<void> {
  await using store = await openStore(flags);
  const values = await store.rotateKey();
  const text = `Encrypted ${counted(values, 'value')} with a new key. Give every process the new ${store.keyFile}.`;
  report(flags, { values, key_file: store.keyFile }, text);
}
