import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { FastifyReply } from 'fastify';
import { jsonPieces } from '../template/index.js';
import type { Reply } from './route.js';

async function* inTurns(...sources: Iterable<string>[]): AsyncGenerator<string> {
  for (const source of sources) {
    for (const piece of source) {
      yield piece;
      await nextTurn();
    }
  }
}

/** A long body is written in pieces, so that it neither fills memory nor holds up other requests. */
export function contentOf(pieces: Generator<string, void>): Buffer | Readable {
  const [first = '', second] = [pieces.next().value ?? undefined, pieces.next().value ?? undefined];
  // Given text, the server would add a charset to the type, which Heat's does not have.
  return second === undefined
    ? Buffer.from(first)
    : Readable.from(inTurns([first, second], pieces), { objectMode: false });
}

export function send(reply: FastifyReply, { status, body, location }: Reply): FastifyReply {
  if (location) reply.header('location', location);
  reply.code(status);
  return body === undefined ? reply.send() : reply.type('application/json').send(contentOf(jsonPieces(body)));
}
