// The guests' routes by themselves, for as long as one command runs.
import type { Runtime } from '../../runtime/index.js';
import type { Address } from '../address.js';
import { Admission } from '../admission.js';
import type { Authentication } from '../auth/index.js';
import { configOf } from '../config.js';
import { forbidden } from '../fault.js';
import { loadGlobalEnvironment } from '../global-environment.js';
import { boundAddress, drain, listen } from '../listening.js';
import { createLog } from '../log.js';
import { Metrics } from '../metrics.js';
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
  const globalEnvironment = await loadGlobalEnvironment(undefined);
  const config = configOf({});
  const service = { runtime, config, globalEnvironment, admission: new Admission(runtime.store, config.limits) };
  const server = buildServer(
    { service, authentication: NO_USERS, metrics: new Metrics(), log: createLog('error') },
    'guests',
  );
  await listen(server, address);
  return { address: boundAddress(server, address), close: () => drain(server) };
}
