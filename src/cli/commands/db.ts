// Looking after the database.

import { readConfig } from '../../api/config.js';
import type { Copy, DatabaseLocation } from '../../app/database.js';
import { backUpDatabase, copyDatabase, migrateDatabase, rotateDatabaseKey } from '../../app/database.js';
import { locateState } from '../../runtime/runtime.js';
import type { CommonFlags } from '../options.js';
import { counted, print, printJson } from '../output.js';

interface DbFlags extends CommonFlags {
  readonly db?: string;
  readonly config?: string;
}

async function locationOf(flags: DbFlags): Promise<DatabaseLocation> {
  const config = flags.config ? await readConfig(flags.config) : undefined;
  return {
    ...locateState({ state: flags.state ?? config?.state, db: flags.db ?? config?.db }),
    cloud: flags.cloud,
    keyFile: config?.key_file,
  };
}

function report(flags: DbFlags, result: object, text: string): void {
  if (flags.json) printJson(result);
  else print(text);
}

const totalOf = (rows: Copy['rows']): string =>
  counted(
    Object.values(rows).reduce((sum, count) => sum + count),
    'row',
  );

export async function migrate(flags: DbFlags): Promise<void> {
  const { name, from, to } = await migrateDatabase(await locationOf(flags));
  report(flags, { from, to }, `${name} ${from === to ? 'already' : 'now'} has format ${to}.`);
}

export async function backup(file: string, flags: DbFlags): Promise<void> {
  const { rows, keyFile } = await backUpDatabase(await locationOf(flags), file);
  report(flags, { file, rows }, `Wrote ${totalOf(rows)} to ${file}. To read it takes the key in ${keyFile}.`);
}

export async function copy(target: string, flags: DbFlags): Promise<void> {
  const { name, rows, keyFile } = await copyDatabase(await locationOf(flags), target);
  const key = keyFile ? `It has the same key, in ${keyFile}.` : 'Its passphrase is CONVECT_KEY.';
  report(flags, { to: name, rows }, `Copied ${totalOf(rows)} to ${name}. ${key}`);
}

export async function rotateKey(flags: DbFlags & { endGuestKeys?: boolean }): Promise<void> {
  const { values, keyFile } = await rotateDatabaseKey(await locationOf(flags), flags.endGuestKeys);
  const text = `Encrypted ${counted(values, 'value')} with a new key. Give every process the new ${keyFile}.`;
  const ended = " Guests' keys and signed URLs have ended. Update each stack to hand out the new ones.";
  report(flags, { values, key_file: keyFile }, flags.endGuestKeys ? text + ended : text);
}
