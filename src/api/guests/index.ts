import type { FastifyInstance } from 'fastify';
import type { Runtime } from '../../runtime/runtime.js';
import { serveHookUrls } from './hook-urls.js';
import { serveLogins } from './logins.js';
import { serveSignedUrls } from './signed-urls.js';

/** These bodies are read before their sender is known, so they are kept small. */
const MAX_GUEST_BODY_BYTES = 2 * 2 ** 20;

/** The routes that take a resource's key in place of a user's token. */
export function serveGuests(server: FastifyInstance, runtime: Runtime): void {
  serveSignedUrls(server, runtime, MAX_GUEST_BODY_BYTES);
  serveHookUrls(server, runtime, MAX_GUEST_BODY_BYTES);
  serveLogins(server, runtime, MAX_GUEST_BODY_BYTES);
}
