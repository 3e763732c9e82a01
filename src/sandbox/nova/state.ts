// A server's statuses, and when it may leave each.

import type { Owned } from '../core/collection.js';
import type { Context } from '../core/context.js';
import { conflict } from '../core/fault.js';
import type { Json } from '../core/store.js';
import { isoSeconds } from '../core/values.js';
import type { Flavor } from './flavors.js';

export interface Disk {
  volumeId: string;
  device: string;
  tag: string | null;
  delete_on_termination: boolean;
  attachment_id: string;
  bdm_uuid: string;
}

export interface Server extends Owned {
  name: string;
  user_id: string;
  status: string;
  metadata: Json;
  imageRef: string;
  key_name: string | null;
  locked: boolean;
  _vm_state: VmState;
  _task: string | null;
  _flavor: Flavor;
  /** What a revert of a resize goes back to. */
  _before_resize?: { flavor: Flavor; vm_state: VmState };
  _disks: Disk[];
  /** The ports that Nova made, and so deletes. */
  _own_ports: string[];
  _group_id?: string;
}

const STATUSES = {
  active: 'ACTIVE',
  building: 'BUILD',
  stopped: 'SHUTOFF',
  paused: 'PAUSED',
  suspended: 'SUSPENDED',
  resized: 'VERIFY_RESIZE',
  rescued: 'RESCUE',
  shelved_offloaded: 'SHELVED_OFFLOADED',
  error: 'ERROR',
};

export type VmState = keyof typeof STATUSES;

export const POWER_STATES: Readonly<Record<string, number>> = {
  active: 1,
  resized: 1,
  rescued: 1,
  paused: 3,
  stopped: 4,
  shelved_offloaded: 4,
  suspended: 7,
};

export const restingIn = (state: VmState): Partial<Server> => ({
  status: STATUSES[state],
  _vm_state: state,
  _task: null,
});

export function failedWith(message: string): Partial<Server> {
  return { ...restingIn('error'), fault: { code: 500, message, created: isoSeconds() } };
}

export function requireUnlocked(context: Context, server: Server): void {
  if (server.locked && !context.caller.admin) throw conflict(`Instance ${server.id} is locked`);
}

export function requireState(context: Context, server: Server, action: string, allowed: readonly VmState[]): void {
  requireUnlocked(context, server);
  const refusal = `Cannot '${action}' instance ${server.id} while it is in`;
  if (!allowed.includes(server._vm_state)) throw conflict(`${refusal} vm_state ${server._vm_state}`);
  if (server._task) throw conflict(`${refusal} task_state ${server._task}`);
}
