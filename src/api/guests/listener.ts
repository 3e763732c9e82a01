import type { Runtime } from '../../runtime/index.js';
import type { Address } from '../address.js';
import type { Authentication } from '../auth/index.js';
import { configOf } from '../config.js';
import { forbidden } from '../fault.js';
import { boundAddress, drain, listen } from '../listening.js';
import { createLog } from '../log.js';
import { Metrics } from '../metrics.js';
import { serviceOf } from '../route.js';
import { buildServer } from '../server.js';

export interface GuestListener {
  readonly address: Address;
  close(): Promise<void>;
}

const NO_USERS: Authentication = {
  kind: 'token',
  authenticate: () => Promise.reject(forbidden("Only guests' keys are taken here.")),
};

export async function listenForGuests(runtime: Runtime, address: Address): Promise<GuestListener> {
  const service = serviceOf(runtime, configOf({}));
  const server = buildServer(
    { service, authentication: NO_USERS, metrics: new Metrics(), log: createLog('error') },
    'guests',
  );
  await listen(server, address);
  return { address: boundAddress(server, address), close: () => drain(server) };
}
