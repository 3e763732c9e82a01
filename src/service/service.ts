// Puts the service together, and takes it apart.

import type { FastifyInstance } from 'fastify';
import { type Address, parseAddress } from '../api/address.js';
import { type Authentication, startAuthentication } from '../api/auth/index.js';
import { configOf, type Settings } from '../api/config.js';
import { boundAddress, drain, listen, outsideUrl, withoutEndSlash } from '../api/listening.js';
import { serviceOf } from '../api/route.js';
import { buildServer } from '../api/server.js';
import { loadGlobalEnvironment } from '../app/goals/global-environment.js';
import { publishConfigured } from '../app/index.js';
import type { Runtime } from '../runtime/index.js';
import { serveHealth } from './health.js';
import { openProcess, type ServiceOptions } from './process.js';
import { takingTurns } from './taking-turns.js';

export interface RunningService extends AsyncDisposable {
  readonly url: string;
  /** Of the second port, if there is one. */
  readonly cfnUrl?: string;
  readonly runtime: Runtime;
  /** Lets requests and calls in flight finish. Operations carry on at the next start. */
  close(): Promise<void>;
}

function addressIn(name: string, text: string): Address {
  const address = parseAddress(text);
  if (!address) throw new Error(`"${name}" must be HOST:PORT, such as 127.0.0.1:8004, not "${text}".`);
  return address;
}

export async function startService(settings: Settings = {}, options: ServiceOptions = {}): Promise<RunningService> {
  const { env = process.env } = options;
  const config = configOf(settings);
  const address = addressIn('listen', config.listen);
  const cfnAddress = config.cfn_listen === undefined ? undefined : addressIn('cfn_listen', config.cfn_listen);
  const globalEnvironment = await loadGlobalEnvironment(config.environment_dir);
  const { runtime, log, metrics, spentGrants, startWork, close: closeProcess } = await openProcess(config, options);
  let authentication: Authentication | undefined;
  let server: FastifyInstance | undefined;
  let cfnServer: FastifyInstance | undefined;
  let closed: Promise<void> | undefined;

  async function stop(): Promise<void> {
    await Promise.all([server && drain(server), cfnServer && drain(cfnServer)]);
    await closeProcess();
    await authentication?.close?.();
  }
  const close = (): Promise<void> => (closed ??= stop());

  try {
    authentication = await startAuthentication({ runtime, config, log, spentGrants, env, host: address.host });
    await publishConfigured(runtime, config.templates);
    const service = serviceOf(runtime, config, globalEnvironment);
    server = takingTurns(buildServer({ service, authentication, metrics, log }));
    serveHealth(server, { runtime, metrics });
    const url = await listen(server, address);
    const outside = (each: FastifyInstance, at: Address): string =>
      outsideUrl(boundAddress(each, at), config.tls !== undefined);
    const publicUrl = withoutEndSlash(config.public_url);
    const apiUrl = publicUrl ?? outside(server, address);
    let cfnUrl: string | undefined;
    if (cfnAddress) {
      cfnServer = takingTurns(buildServer({ service, authentication, metrics, log }, 'guests'));
      await listen(cfnServer, cfnAddress, '--cfn-listen');
      cfnUrl = outside(cfnServer, cfnAddress);
    }
    const guestUrl = withoutEndSlash(config.guest_url) ?? publicUrl ?? cfnUrl ?? apiUrl;
    runtime.supervisor.guests = { url: guestUrl, apiUrl, manual: config.guests === 'manual' };
    log.info({ url, auth: authentication.kind }, `Listening on ${url}`);
    startWork();
    return { url, cfnUrl, runtime, close, [Symbol.asyncDispose]: close };
  } catch (error) {
    await close();
    throw error;
  }
}
