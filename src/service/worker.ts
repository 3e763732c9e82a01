// A process that runs operations and answers no API.
import { fastify } from 'fastify';
import type { Address } from '../api/address.js';
import { configOf, type Settings } from '../api/config.js';
import { faultDocument, faultOf } from '../api/fault.js';
import { listen } from '../api/listening.js';
import { locateState } from '../runtime/runtime.js';
import { isPostgresUrl } from '../store/index.js';
import { serveHealth } from './health.js';
import { openProcess, type ServiceOptions } from './process.js';

export interface RunningWorker extends AsyncDisposable {
  /** Of its `/healthz` and `/metrics`. */
  readonly url?: string;
}

export async function startWorker(
  settings: Settings,
  options: ServiceOptions & { healthAt?: Address } = {},
): Promise<RunningWorker> {
  const config = configOf({ ...settings, worker: true });
  if (!isPostgresUrl(locateState(config, options.env).db))
    throw new Error('A worker needs --db with a PostgreSQL URL. On SQLite, "convect serve" does the work itself.');
  const process = await openProcess(config, options);
  const server = fastify().setErrorHandler((error, _request, reply) => {
    const fault = faultOf(error);
    return reply.code(fault.status).send(faultDocument(fault));
  });
  async function close(): Promise<void> {
    await process.close();
    await server.close();
  }

  try {
    serveHealth(server, process);
    const url = options.healthAt && (await listen(server, options.healthAt));
    process.startWork();
    process.log.info({ url, db: process.runtime.store.name }, 'Working');
    return { url, [Symbol.asyncDispose]: close };
  } catch (error) {
    await close();
    throw error;
  }
}
