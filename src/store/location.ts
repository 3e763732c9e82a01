// From `--state`, `--db` and their variables to the place of the state.
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { UnusableStore } from './errors.js';
import { isSharedUrl } from './open.js';

export interface StateLocation {
  /** With shared state it holds only the sandbox, and a note of how much of the state this machine has seen. */
  readonly folder: string;
  /** Absent for the folder's own database. */
  readonly db: string | undefined;
}

/** Also a URL with a slash too few, which would otherwise make a folder. One letter and a colon is a Windows drive. */
const SCHEME = /^([a-z][a-z0-9+.-]+(?=:\/)|(?:swift|s3)(?=:))/i;

export function locateState(
  given: { readonly state?: string; readonly db?: string },
  env: Readonly<Record<string, string | undefined>> = process.env,
): StateLocation {
  const state = given.state || env.CONVECT_STATE;
  const db = given.db || env.CONVECT_DB || undefined;
  const usual = join(env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'convect');
  const scheme = SCHEME.exec(state ?? '')?.[0];
  if (!scheme) return { folder: resolve(state || usual), db };
  if (!isSharedUrl(state)) {
    throw new UnusableStore(
      `The state is a folder, swift://CONTAINER[/PREFIX] or s3://BUCKET[/PREFIX]. What was given starts with "${scheme}:", and is none of these.`,
    );
  }
  if (db) throw new UnusableStore('Shared state has no other database. Leave out --db, and unset CONVECT_DB.');
  return { folder: resolve(usual), db: state };
}
