// Pre-signed URLs. A signature covers the resource and the kind of URL, and not the host, so it passes any proxy.
import type { FastifyInstance, FastifyRequest } from 'fastify';
import {
  type Instance,
  keyResource,
  resourceArn,
  type Supervisor,
  signalResource,
  urlSignature,
} from '../../engine/index.js';
import type { SignedUrlKind } from '../../plugin/index.js';
import { forbidden } from '../fault.js';
import { RateLimit } from '../rate-limit.js';
import { isSameSecret, jsonIn } from './keys.js';

/** Keeps a flood on one resource's URL from filling the inbox. */
const SIGNALS = { perSecond: 2, atOnce: 200 };

async function addressee(supervisor: Supervisor, kind: SignedUrlKind, request: FastifyRequest): Promise<Instance> {
  const { AWSAccessKeyId: keyId, Signature: signature } = request.query as Record<string, unknown>;
  const isSigned = isSameSecret(String(signature), urlSignature(supervisor.store.keys, String(keyId), kind));
  const instance = isSigned ? await keyResource(supervisor, String(keyId)) : undefined;
  const { arn, name, id, resource } = request.params as Record<string, string>;
  if (instance && resourceArn(instance) === `${arn}/${name}/${id}/resources/${resource}`) return instance;
  throw forbidden("The URL's signature is not valid, or its resource has been deleted.");
}

export function serveSignedUrls(server: FastifyInstance, supervisor: Supervisor, bodyLimit: number): void {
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
        const instance = await addressee(supervisor, kind, request);
        // Only these signals pile up. A guest's are taken at once, and may rightly come in their thousands.
        const isQueued = supervisor.catalog.types.get(instance.resolvedType)?.handlers.signal?.whenIdle;
        if (isQueued) limit.admit(instance.id, instance.name);
        await signalResource(supervisor, instance.stack.row, instance.name, jsonIn(request.body), instance);
        return reply.send({ resource: instance.name });
      },
    });
  }
}
