// Hands out the guest tools. It asks for no token, since a server that is booting has none.
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import type { FastifyInstance } from 'fastify';
import { notFound } from './fault.js';

/** What packaging/guest/build.js makes. Nothing else in the folder is served. */
const FILE_NAME = /^convect-guest[-_][\w.~+-]{1,100}$/;

export function serveGuestTools(server: FastifyInstance, folder: string | undefined): void {
  server.get<{ Params: { name: string } }>('/guest-tools/:name', async ({ params: { name } }, reply) => {
    const file = folder && FILE_NAME.test(name) ? await open(join(folder, name)).catch(() => undefined) : undefined;
    const stats = await file?.stat();
    if (!file || !stats?.isFile()) {
      await file?.close();
      throw notFound('Guest tool', name);
    }
    return reply.type('application/octet-stream').header('content-length', stats.size).send(file.createReadStream());
  });
}
