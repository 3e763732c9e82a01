import type { AddressInfo } from 'node:net';
import { hostname } from 'node:os';
import type { FastifyInstance } from 'fastify';
import { type Address, addressText } from './address.js';

/** How long requests under way get to finish when a server stops. */
const DRAIN_MS = 10_000;

/** `flag` is for the message. */
export async function listen(server: FastifyInstance, { host, port }: Address, flag = '--listen'): Promise<string> {
  try {
    return await server.listen({ host, port });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const why = code === 'EADDRINUSE' ? `the port is in use. Stop what holds it, or give another ${flag}.` : message;
    throw new Error(`Cannot listen on ${host}:${port}: ${why}`);
  }
}

export const boundAddress = (server: FastifyInstance, { host }: Address): Address => ({
  host,
  port: (server.server.address() as AddressInfo).port,
});

/** The best guess at a listening server's URL from another machine. */
export function outsideUrl({ host, port }: Address, isSecure = false): string {
  const name = host === '0.0.0.0' || host === '::' ? hostname() : host;
  return `${isSecure ? 'https' : 'http'}://${addressText({ host: name, port })}`;
}

export const withoutEndSlash = (url: string | undefined): string | undefined =>
  url && new URL(url).href.replace(/\/+$/, '');

export async function drain(server: FastifyInstance): Promise<void> {
  const impatience = setTimeout(() => server.server.closeAllConnections(), DRAIN_MS);
  // A connection whose request ends during the wait would otherwise be kept alive.
  const reaper = setInterval(() => server.server.closeIdleConnections(), 50);
  await server.close();
  clearTimeout(impatience);
  clearInterval(reaper);
}
