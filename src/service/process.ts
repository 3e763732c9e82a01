// What a service and a worker have in common: the runtime, a place in the cluster, the log and the chores.

import type { DestinationStream, Logger } from 'pino';
import type { Config } from '../api/config.js';
import { isAllowed } from '../api/fetch.js';
import { useJobThreads } from '../api/jobs/threads.js';
import { createLog } from '../api/log.js';
import { Metrics } from '../api/metrics.js';
import type { Variables } from '../clouds/clouds.js';
import { SpentGrants } from '../clouds/spent-grants.js';
import type { Member } from '../cluster/index.js';
import { SERVICE_RETRIES } from '../engine/index.js';
import type { Plugin } from '../plugin/index.js';
import { loadPlugins } from '../plugin-host/load.js';
import { Runtime } from '../runtime/index.js';
import { locateState } from '../runtime/runtime.js';
import type { Operation } from '../store/index.js';
import { isPostgresUrl, isSharedUrl } from '../store/index.js';
import { startChores } from './chores.js';

/** What a program can give that a file cannot. */
export interface ServiceOptions {
  readonly env?: Variables;
  readonly plugins?: readonly Plugin[];
  readonly logTo?: DestinationStream;
}

export interface Process {
  readonly runtime: Runtime;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly spentGrants: SpentGrants;
  /** From now on it takes over stacks, delivers notices and purges. */
  startWork(): void;
  /** Lets calls in flight finish, and leaves each operation for another process. */
  close(): Promise<void>;
}

export async function openProcess(config: Config, options: ServiceOptions): Promise<Process> {
  const { env = process.env } = options;
  const { db } = locateState(config, env);
  if (isSharedUrl(db))
    throw new Error('A service cannot keep its state in Swift or S3. Give it a folder, or PostgreSQL.');
  if (!config.worker && !isPostgresUrl(db))
    throw new Error('With no worker of its own, a service needs --db with a PostgreSQL URL, where workers find it.');
  const log = createLog(config.log_level, options.logTo);
  const metrics = new Metrics();
  useJobThreads();

  function onError(err: unknown, stack?: string): void {
    metrics.errors.inc();
    log.error({ err, stack }, 'background work failed');
  }

  async function afterOperation({ rootId, number, action, requestedAt }: Operation): Promise<void> {
    spentGrants.tidy(rootId);
    const status = (await runtime.store.tree(rootId).operations.get(number))?.status;
    const seconds = (Date.now() - requestedAt) / 1000;
    metrics.operations.observe({ action, status }, seconds);
    log.info({ stack: rootId, action, status, seconds }, 'operation ended');
  }

  const collector = env.OTEL_EXPORTER_OTLP_ENDPOINT?.replace(/\/?$/, '/v1/traces');
  const tracesUrl = config.traces_url ?? (env.OTEL_EXPORTER_OTLP_TRACES_ENDPOINT || collector);
  const tracing = tracesUrl ? (await import('./tracing.js')).startTracing(tracesUrl) : undefined;
  const runtime = await Runtime.open({
    env,
    db,
    state: config.state,
    keyFile: config.key_file,
    mayNotify: (url) => isAllowed(config.webhooks, url),
    mayReach: (url) => isAllowed(config.fetch, url),
    plugins: [...(await loadPlugins(config.plugins, { packages: config.plugin_packages })), ...(options.plugins ?? [])],
    maxResources: config.limits.resources_per_stack,
    maxResourceBytes: config.limits.resource_bytes,
    tracer: tracing?.tracer,
    onError,
    onFinished: (operation) => void afterOperation(operation).catch(onError),
  });
  runtime.supervisor.retryPolicy = SERVICE_RETRIES;
  const spentGrants = new SpentGrants(runtime, (err) => log.warn({ err }, 'a credential could not be deleted yet'));
  let member: Member | undefined;
  let stopChores: (() => Promise<void>) | undefined;

  async function close(): Promise<void> {
    await Promise.all([runtime.supervisor.close(), member?.close(), stopChores?.()]);
    await spentGrants.settled();
    await runtime.close();
    await tracing?.close().catch(onError);
    if (stopChores) log.info('Stopped');
  }

  try {
    const cluster = isPostgresUrl(db) && (await import('../cluster/index.js'));
    if (cluster) member = await cluster.joinCluster(runtime.supervisor, { url: db as string, onError });
  } catch (error) {
    await close();
    throw error;
  }

  function startWork(): void {
    if (!config.worker) return;
    member?.takeWork();
    stopChores = startChores({ runtime, config, member, spentGrants, log, onError });
  }
  return { runtime, log, metrics, spentGrants, startWork, close };
}
