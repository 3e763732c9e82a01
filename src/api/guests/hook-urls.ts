// The one-time URLs that a hook's webhook carries.
import type { FastifyInstance } from 'fastify';
import { answerHook, HOOK_ROUTE, type HookTicket, hookSignature, type Supervisor } from '../../engine/index.js';
import { forbidden } from '../fault.js';
import { isSameSecret } from './keys.js';

export function serveHookUrls(server: FastifyInstance, supervisor: Supervisor, bodyLimit: number): void {
  for (const verdict of ['continue', 'abort']) {
    server.post(
      `${HOOK_ROUTE}/:stackId/:ticket/${verdict}`,
      { bodyLimit, config: { role: 'member' } },
      async (request) => {
        const ticket = request.params as HookTicket;
        const { Signature: signature } = request.query as Record<string, unknown>;
        const isSigned = isSameSecret(String(signature), hookSignature(supervisor.store.keys, ticket));
        if (isSigned && (await answerHook(supervisor, ticket, verdict === 'abort'))) return { verdict };
        throw forbidden("The URL's signature is not valid, or its hook has been answered.");
      },
    );
  }
}
