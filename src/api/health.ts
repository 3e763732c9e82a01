import type { FastifyInstance } from 'fastify';
import type { Process } from './process.js';

export function serveHealth(server: FastifyInstance, { runtime, metrics }: Pick<Process, 'runtime' | 'metrics'>): void {
  server.get('/healthz', async () => {
    await runtime.store.db.selectFrom('settings').select('name').limit(1).execute();
    return { status: 'ok' };
  });
  server.get('/metrics', async (_request, reply) => {
    metrics.running.set(runtime.engine.host.busyStacks);
    return reply.type(metrics.registry.contentType).send(await metrics.registry.metrics());
  });
}
