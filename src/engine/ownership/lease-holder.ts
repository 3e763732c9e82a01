// Who holds a lease. On the same machine a dead holder can be told at once, so that a rerun after a crash need not wait.

import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { hostname } from 'node:os';
import type { LeaseHolder } from '../../store/index.js';

interface Holder {
  readonly host: string;
  readonly pid: number;
  /** Process ids mean the same only within one boot and one process namespace. */
  readonly space: string;
  readonly nonce: string;
}

const SPACE = existsSync('/proc/self/ns/pid')
  ? `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${readlinkSync('/proc/self/ns/pid')}`
  : hostname();

export function newLeaseHolder(): LeaseHolder {
  const own: Holder = { host: hostname(), pid: process.pid, space: SPACE, nonce: randomUUID() };
  return { id: JSON.stringify(own), isDead };
}

export function describeHolder(holder: string): string {
  const { host, pid }: Holder = JSON.parse(holder);
  return `process ${pid} on ${host}`;
}

function isDead(holder: string): boolean {
  const { pid, space }: Holder = JSON.parse(holder);
  if (space !== SPACE) return false;
  try {
    // Signal 0 only asks whether the process exists.
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
