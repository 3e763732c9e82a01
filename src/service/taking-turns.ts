import type { FastifyInstance } from 'fastify';
import { inShortTurn, noteNewConnection } from '../store/index.js';

/** A longer body is likely to hold a template. */
const QUICK_BODY_LENGTH = 2000;

/** Lets new connections, which may be guests' polls, go before the work of a burst of templates. */
export function takingTurns(server: FastifyInstance): FastifyInstance {
  server.server.on('connection', noteNewConnection);
  return server.addHook('preHandler', ({ body }, _reply, done) => {
    if (typeof body === 'string' && body.length > QUICK_BODY_LENGTH) void inShortTurn().then(() => done());
    else done();
  });
}
