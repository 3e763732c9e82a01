import type { FastifyInstance } from 'fastify';
import type { Process } from './process.js';

export function serveHealth(server: FastifyInstance, { runtime, metrics }: Pick<Process, 'runtime' | 'metrics'>): void {
  server.get('/healthz', async () => {
    await runtime.store.ping();
    return { status: 'ok' };
  });
  server.get('/metrics', async (_request, reply) => {
    metrics.running.set(runtime.supervisor.busyStacks);
    return reply.type(metrics.registry.contentType).send(await metrics.registry.metrics());
  });
}
