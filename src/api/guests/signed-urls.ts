// Pre-signed URLs. A signature covers the resource and the kind of URL, and not the host, so it passes any proxy.
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { type Host, type Instance, keyHolder, resourceArn, signalResource, urlSignature } from '../../engine/index.js';
import type { SignedUrlKind } from '../../plugin/index.js';
import { Fault, forbidden } from '../fault.js';
import { isSameSecret, jsonIn } from './keys.js';
import { SignalLimit } from './signal-limit.js';

async function addressee(host: Host, kind: SignedUrlKind, request: FastifyRequest): Promise<Instance> {
  const { AWSAccessKeyId: keyId, Signature: signature } = request.query as Record<string, unknown>;
  const isSigned = isSameSecret(String(signature), urlSignature(host.store.cipher, String(keyId), kind));
  const instance = isSigned ? await keyHolder(host, String(keyId)) : undefined;
  const { arn, name, id, resource } = request.params as Record<string, string>;
  if (instance && resourceArn(instance) === `${arn}/${name}/${id}/resources/${resource}`) return instance;
  throw forbidden("The URL's signature is not valid, or its resource has been deleted.");
}

export function serveSignedUrls(server: FastifyInstance, host: Host, bodyLimit: number): void {
  const limit = new SignalLimit();
  for (const kind of ['signal', 'waitcondition'] as const) {
    server.route({
      method: ['POST', 'PUT'],
      url: `/v1/${kind}/:arn/:name/:id/resources/:resource`,
      bodyLimit,
      config: { role: 'member' },
      // Amazon's tools send an empty type, which the server would refuse.
      onRequest: async ({ headers }) => void Object.assign(headers, { 'content-type': 'application/json' }),
      async handler(request, reply) {
        const instance = await addressee(host, kind, request);
        // Only these signals pile up. A guest's are taken at once, and may rightly come in their thousands.
        const isQueued = host.catalog.types.get(instance.resolvedType)?.handlers.signal?.whenIdle;
        const seconds = isQueued ? limit.admit(instance.id) : 0;
        if (seconds > 0) {
          reply.header('retry-after', seconds);
          throw new Fault(429, 'HTTPTooManyRequests', `${instance.name} has had too many signals. Try again later.`);
        }
        await signalResource(host, instance.stack.row, instance.name, jsonIn(request.body), instance);
        return reply.send({ resource: instance.name });
      },
    });
  }
}
