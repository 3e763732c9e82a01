// `--server`: each command's method is one POST to the service.
import { setTimeout as sleep } from 'node:timers/promises';
import { connect, findCloudConfig } from '../openstack/index.js';
import { REMOTE_METHODS, type StackCommands } from '../runtime/remote-methods.js';
import { CommandFailure } from './output.js';

/** A read is tried for this long, so that following an operation survives a restart of the service. */
const PATIENCE_MS = 60_000;
const RETRY_MS = 1000;

function tokenSource(cloud: string | undefined): () => Promise<string | undefined> {
  const { env } = process;
  const config = env.CONVECT_TOKEN ? undefined : findCloudConfig({ name: cloud, env });
  const session = config && connect(config);
  return async () => session?.token() ?? env.CONVECT_TOKEN;
}

export async function remoteStacks(server: string, cloud: string | undefined): Promise<StackCommands> {
  if (!/^https?:\/\//.test(server) || !URL.canParse(server))
    throw new Error(`--server needs an http or https URL, not "${server}".`);
  const given = server.replace(/\/+$/, '').replace(/\/v1$/, '');
  // The project "-" is the token's own.
  const base = /\/v1\/[^/]+$/.test(given) ? given : `${given}/v1/-`;
  const token = tokenSource(cloud);
  let answeredAt = 0;

  async function call(method: string, effect: string, args: unknown[]): Promise<unknown> {
    const credential = await token();
    const headers = { 'content-type': 'application/json', ...(credential && { 'x-auth-token': credential }) };
    // JSON would turn a missing last argument into null.
    const body = JSON.stringify({ arguments: args.slice(0, args.findLastIndex((each) => each !== undefined) + 1) });
    let reply: Response;
    try {
      reply = await fetch(`${base}/convect/${method}`, { method: 'POST', headers, body, redirect: 'error' });
    } catch (error) {
      if (effect === 'reads' && Date.now() - answeredAt < PATIENCE_MS)
        return sleep(RETRY_MS).then(() => call(method, effect, args));
      throw new Error(
        `The service at ${server} did not answer: ${((error as Error).cause as Error | undefined)?.message ?? error}`,
      );
    }
    answeredAt = Date.now();
    const answer = (await reply.json().catch(() => ({}))) as {
      result?: unknown;
      error?: { message?: string };
      diagnostics?: [];
    };
    if (reply.ok) return answer.result;
    throw new CommandFailure(
      answer.error?.message ?? `The service at ${server} answered ${reply.status}.`,
      {},
      answer.diagnostics,
    );
  }

  const methods = Object.entries(REMOTE_METHODS).map(([method, effect]) => [
    method,
    (...args: unknown[]) => call(method, effect, args),
  ]);
  return Object.fromEntries(methods);
}
