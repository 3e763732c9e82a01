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
import { createLog } from './log.js';
import { Metrics } from './metrics.js';
import { buildServer } from './server.js';

/** How long requests under way get to finish when the service stops. */
const DRAIN_MS = 10_000;

/** What a program can give that a file cannot. */
export interface ServiceOptions {
  readonly env?: Variables;
  readonly plugins?: readonly Plugin[];
  readonly logTo?: DestinationStream;
}

export interface RunningService extends AsyncDisposable {
  readonly url: string;
  readonly runtime: Runtime;
  /** Lets requests and calls in flight finish. Operations carry on at the next start. */
  close(): Promise<void>;
}

async function listen(server: FastifyInstance, { host, port }: Address): Promise<string> {
  try {
    return await server.listen({ host, port });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const why = code === 'EADDRINUSE' ? 'the port is in use. Stop what holds it, or give another --listen.' : message;
    throw new Error(`Cannot listen on ${host}:${port}: ${why}`);
  }
}

async function drain(server: FastifyInstance): Promise<void> {
  const impatience = setTimeout(() => server.server.closeAllConnections(), DRAIN_MS);
  // A connection whose request ends during the wait would otherwise be kept alive.
  const reaper = setInterval(() => server.server.closeIdleConnections(), 50);
  await server.close();
  clearTimeout(impatience);
  clearInterval(reaper);
}

export async function startService(settings: Settings = {}, options: ServiceOptions = {}): Promise<RunningService> {
  const { env = process.env } = options;
  const config = configOf(settings);
  const address = parseAddress(config.listen);
  if (!address) throw new Error(`"listen" must be HOST:PORT, such as 127.0.0.1:8004, not "${config.listen}".`);
  const log = createLog(config.log_level, options.logTo);
  const metrics = new Metrics();
  const globalEnvironment = await loadGlobalEnvironment(config.environment_dir);
  let authentication: Authentication | undefined;
  let server: FastifyInstance | undefined;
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
    await Promise.all([server && drain(server), stopChores?.()]);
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
    const apiUrl = config.public_url?.replace(/\/+$/, '') ?? url;
    runtime.engine.host.guests = { url: apiUrl, apiUrl };
    log.info({ url, auth: authentication.kind }, `Listening on ${url}`);
    stopChores = startChores(service, authentication.grants, log, onError);
    return { url, runtime, close, [Symbol.asyncDispose]: close };
  } catch (error) {
    await close();
    throw error;
  }
}
