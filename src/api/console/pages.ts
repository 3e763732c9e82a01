// The console's own files, which hold nothing of any stack and so need no token.
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { FastifyInstance, FastifyReply } from 'fastify';
import type { Authentication } from '../auth/index.js';
import { notFound } from '../fault.js';

/** How one logs in. `local` takes the secret that `convect console` prints. */
export interface ConsoleSettings {
  readonly auth: Authentication['kind'] | 'local';
}

const TYPES = new Map([
  ['index.html', 'text/html; charset=utf-8'],
  ['main.js', 'text/javascript; charset=utf-8'],
  ['main.css', 'text/css; charset=utf-8'],
  ['icon.svg', 'image/svg+xml'],
]);

const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'connect'].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
];

const HEADERS = {
  'content-security-policy': POLICY.join('; '),
  'x-content-type-options': 'nosniff',
  'referrer-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'cache-control': 'no-cache',
};

async function sendFile(reply: FastifyReply, name: string): Promise<FastifyReply> {
  const type = TYPES.get(name);
  if (!type) throw notFound('File', name);
  const root = dirname(createRequire(import.meta.url).resolve('convect/package.json'));
  return reply
    .headers(HEADERS)
    .type(type)
    .send(await readFile(join(root, 'dist', 'console', name)));
}

export function servePages(server: FastifyInstance, settings: ConsoleSettings): void {
  // Its links are relative, so that it works under a proxy's prefix. They need the end slash.
  server.get('/console', (request, reply) =>
    /\/($|\?)/.test(request.url) ? sendFile(reply, 'index.html') : reply.redirect('console/'),
  );
  server.get('/console/settings', (_request, reply) => reply.headers(HEADERS).send(settings));
  server.get<{ Params: { name: string } }>('/console/:name', ({ params }, reply) => sendFile(reply, params.name));
}
