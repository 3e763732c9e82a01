import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { GuestResource } from '../../app/guests.js';
import { resourceOfUrl } from '../../app/guests.js';
import type { SignedUrlKind } from '../../plugin/index.js';
import type { Runtime } from '../../runtime/runtime.js';
import { headerOf } from '../auth/principal.js';
import { forbidden } from '../fault.js';
import { RateLimit } from '../rate-limit.js';
import { jsonIn } from './body.js';

/** Keeps a flood on one resource's URL from filling the inbox. */
const SIGNALS = {
  /** @limit Signals: POSTs at once to one policy's `alarm_url`, in each process. More get 429 */
  atOnce: 200,
  /** @limit Signals: POSTs a second after those */
  perSecond: 2,
};

async function addressee(runtime: Runtime, kind: SignedUrlKind, request: FastifyRequest): Promise<GuestResource> {
  const { AWSAccessKeyId: keyId, Signature: signature } = request.query as Record<string, unknown>;

  const { arn, name, id, resource } = request.params as Record<string, string>;
  const url = {
    kind,
    keyId: String(keyId),
    signature: String(signature),
    arn: `${arn}/${name}/${id}/resources/${resource}`,
  };
  const found = await resourceOfUrl(runtime, url);
  if (found) return found;
  throw forbidden("The URL's signature is not valid, or its resource has been deleted.");
}

export function serveSignedUrls(server: FastifyInstance, runtime: Runtime, bodyLimit: number): void {
  const limit = new RateLimit(SIGNALS.perSecond, SIGNALS.atOnce);
  for (const kind of ['signal', 'waitcondition'] as const) {
    server.route({
      method: ['POST', 'PUT'],
      url: `/v1/${kind}/:arn/:name/:id/resources/:resource`,
      bodyLimit,
      config: { role: 'member' },
      // Amazon's tools send an empty type, which the server would refuse.
      onRequest: async ({ headers }) => void Object.assign(headers, { 'content-type': 'application/json' }),
      async handler(request, reply) {
        const { id, state, queuesSignals, signal } = await addressee(runtime, kind, request);
        // Other signals are taken at once, and may rightly come in their thousands.
        if (queuesSignals) limit.admit(id, state.name);
        await signal(jsonIn(request.body), headerOf(request.headers, 'idempotency-key'));
        return reply.send({ resource: state.name });
      },
    });
  }
}
