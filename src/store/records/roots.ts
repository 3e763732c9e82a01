// What only a root stack has: its newest operation, its protection and its lease.
import type { Json } from '../../plugin/index.js';
import type { RootRow } from '../tables.js';

export interface Protection {
  /** The stack may not be deleted. */
  readonly stack?: boolean;
  /** The paths of the resources that nothing may replace, erase or remove. */
  readonly resources?: readonly string[];
}

/** How guests reach Convect: a process's own settings, or those with which a stack's last operation began. */
export interface GuestSettings {
  /** Where guests reach Convect. */
  readonly url?: string;
  /** Where users reach the REST API. */
  readonly apiUrl?: string;
  /** Where the command line listens, for its next command on the stack. */
  readonly listen?: string;
  /** A simulated cloud does not answer for its servers. */
  readonly manual?: boolean;
}

export interface Root extends Readonly<Omit<RootRow, 'home' | 'protection' | 'guests'>> {
  /** The cloud, project and region that the stack belongs to. */
  readonly home: Json;
  readonly protection: Protection;
  readonly guests: GuestSettings;
}

export function rootFromRow(row: RootRow): Root {
  const { home, protection, guests } = row;
  return { ...row, home: JSON.parse(home), protection: JSON.parse(protection), guests: JSON.parse(guests ?? '{}') };
}
