// Puts the service together, and takes it apart.
import type { FastifyInstance } from 'fastify';
import type { DestinationStream } from 'pino';
import type { Plugin } from '../plugin/index.js';
import type { Variables } from '../runtime/clouds.js';
import { localAccess, Runtime, Templates } from '../runtime/index.js';
import { loadPlugins } from '../runtime/plugins.js';
import { getOperation, type OperationRow } from '../store/index.js';
import { type Address, parseAddress } from './address.js';
import { Admission } from './admission.js';
import { type Authentication, startAuthentication } from './auth/index.js';
import { startChores } from './chores.js';
import { configOf, type Settings } from './config.js';
import { isAllowed } from './fetch.js';
import { loadGlobalEnvironment } from './global-environment.js';
import { boundAddress, drain, listen, outsideUrl, withoutEndSlash } from './listening.js';
import { createLog } from './log.js';
import { Metrics } from './metrics.js';
import { buildServer } from './server.js';

/** What a program can give that a file cannot. */
export interface ServiceOptions {
  readonly env?: Variables;
  readonly plugins?: readonly Plugin[];
  readonly logTo?: DestinationStream;
}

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
  const log = createLog(config.log_level, options.logTo);
  const metrics = new Metrics();
  const globalEnvironment = await loadGlobalEnvironment(config.environment_dir);
  let authentication: Authentication | undefined;
  let server: FastifyInstance | undefined;
  let cfnServer: FastifyInstance | undefined;
  let stopChores: (() => Promise<void>) | undefined;
  let closed: Promise<void> | undefined;

  function onError(err: unknown, stack?: string): void {
    metrics.errors.inc();
    log.error({ err, stack }, 'background work failed');
  }

  async function afterOperation({ rootId, number, action, requestedAt }: OperationRow): Promise<void> {
    authentication?.grants?.tidy(rootId);
    const status = (await getOperation(runtime.store.db, rootId, number))?.status;
    const seconds = (Date.now() - requestedAt) / 1000;
    metrics.operations.observe({ action, status }, seconds);
    log.info({ stack: rootId, action, status, seconds }, 'operation ended');
  }

  const runtime = await Runtime.open({
    env,
    state: config.state,
    keyFile: config.key_file,
    mayNotify: (url) => isAllowed(config.webhooks, url),
    mayReach: (url) => isAllowed(config.fetch, url),
    plugins: [...(await loadPlugins(config.plugins, { packages: config.plugin_packages })), ...(options.plugins ?? [])],
    maxResources: config.limits.resources_per_stack,
    onError,
    onFinished: (operation) => void afterOperation(operation).catch(onError),
  });

  async function stop(): Promise<void> {
    await Promise.all([server && drain(server), cfnServer && drain(cfnServer), stopChores?.()]);
    await runtime.engine.host.close();
    await authentication?.close?.();
    await runtime.close();
    if (stopChores) log.info('Stopped');
  }
  const close = (): Promise<void> => (closed ??= stop());

  try {
    authentication = await startAuthentication({ runtime, config, log, env, host: address.host });
    const admission = new Admission(runtime.store, config.limits.operations_per_project);
    await new Templates(runtime, localAccess(runtime)).configure(config.templates);
    const service = { runtime, config, globalEnvironment, admission };
    server = buildServer({ service, authentication, metrics, log });
    const url = await listen(server, address);
    const outside = (each: FastifyInstance, at: Address): string =>
      outsideUrl(boundAddress(each, at), config.tls !== undefined);
    const publicUrl = withoutEndSlash(config.public_url);
    const apiUrl = publicUrl ?? outside(server, address);
    let cfnUrl: string | undefined;
    if (cfnAddress) {
      cfnServer = buildServer({ service, authentication, metrics, log }, 'guests');
      await listen(cfnServer, cfnAddress, '--cfn-listen');
      cfnUrl = outside(cfnServer, cfnAddress);
    }
    const guestUrl = withoutEndSlash(config.guest_url) ?? publicUrl ?? cfnUrl ?? apiUrl;
    runtime.engine.host.guests = { url: guestUrl, apiUrl, manual: config.guests === 'manual' };
    log.info({ url, auth: authentication.kind }, `Listening on ${url}`);
    stopChores = startChores(service, authentication.grants, log, onError);
    return { url, cfnUrl, runtime, close, [Symbol.asyncDispose]: close };
  } catch (error) {
    await close();
    throw error;
  }
}
