// The one-time URLs that a hook's webhook carries.

import type { FastifyInstance } from 'fastify';
import { answerHookUrl, HOOK_ROUTE } from '../../app/guests.js';
import type { Runtime } from '../../runtime/runtime.js';
import { forbidden } from '../fault.js';

export function serveHookUrls(server: FastifyInstance, runtime: Runtime, bodyLimit: number): void {
  for (const verdict of ['continue', 'abort']) {
    server.post(
      `${HOOK_ROUTE}/:stackId/:ticket/${verdict}`,
      { bodyLimit, config: { role: 'member' } },
      async (request) => {
        const ticket = request.params as { stackId: string; ticket: string };
        const { Signature: signature } = request.query as Record<string, unknown>;
        if (await answerHookUrl(runtime, ticket, String(signature), verdict === 'abort')) return { verdict };
        throw forbidden("The URL's signature is not valid, or its hook has been answered.");
      },
    );
  }
}
