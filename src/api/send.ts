import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { FastifyReply } from 'fastify';
import { stringifyJson } from '../template/index.js';
import type { Reply } from './route.js';

const ITEMS_AT_ONCE = 1000;

async function* inPieces(name: string, items: readonly unknown[]): AsyncGenerator<string> {
  yield `{${stringifyJson(name)}:[`;
  for (let start = 0; start < items.length; start += ITEMS_AT_ONCE) {
    yield (start > 0 ? ',' : '') + stringifyJson(items.slice(start, start + ITEMS_AT_ONCE)).slice(1, -1);
    await nextTurn();
  }
  yield ']}';
}

/** A long list is written in pieces, so that it neither fills memory nor holds up other requests. */
function contentOf(body: unknown): Buffer | Readable {
  const [first, ...others] = body?.constructor === Object ? Object.entries(body) : [];
  const isLongList = others.length === 0 && Array.isArray(first?.[1]) && first[1].length > ITEMS_AT_ONCE;
  // Given text, the server would add a charset to the type, which Heat's does not have.
  return isLongList ? Readable.from(inPieces(...first), { objectMode: false }) : Buffer.from(stringifyJson(body));
}

export function send(reply: FastifyReply, { status, body, location }: Reply): FastifyReply {
  if (location) reply.header('location', location);
  reply.code(status);
  return body === undefined ? reply.send() : reply.type('application/json').send(contentOf(body));
}
