// `--server`: each command is one POST to the service.

import { setTimeout as sleep } from 'node:timers/promises';
import type { RemoteName, Run } from '../app/index.js';
import { REMOTE_COMMANDS, REMOTE_VERSION } from '../app/index.js';
import { logCall } from '../openstack/call-log.js';
import { connect, findCloudConfig, type Session } from '../openstack/index.js';
import { CommandFailure } from './output.js';

/** A read is tried for this long, so that following an operation survives a restart of the service. */
const PATIENCE_MS = 60_000;
const RETRY_MS = 1000;

/** For a Keystone that lets the service make no credential of its own. */
function handedOver(): Record<string, string> {
  const given = process.env.CONVECT_APPLICATION_CREDENTIAL;
  if (!given) return {};
  const [, id, secret] = /^([^:]+):(.+)$/.exec(given) ?? [];
  if (!id || !secret) throw new Error('CONVECT_APPLICATION_CREDENTIAL must be ID:SECRET.');
  return { 'x-application-credential-id': id, 'x-application-credential-secret': secret };
}

/** Convect answered, but without the version that this client speaks. Release 0.1 sends none. */
function isOtherVersion({ headers, status }: Response): boolean {
  const version = headers.get(REMOTE_VERSION.header);
  if (version !== null) return Number(version) !== REMOTE_VERSION.number;
  return headers.has('x-openstack-request-id') && (status === 400 || status === 404);
}

export function remoteRunner(server: string, cloud: string | undefined): Run<RemoteName> {
  if (!/^https?:\/\//.test(server) || !URL.canParse(server))
    throw new Error(`--server needs an http or https URL, not "${server}".`);
  const given = server.replace(/\/+$/, '').replace(/\/v1$/, '');
  // The project "-" is the token's own.
  const base = /\/v1\/[^/]+$/.test(given) ? given : `${given}/v1/-`;
  const { env } = process;
  const handed = handedOver();
  // The cloud is logged in to only once the service has asked for a token.
  let session: Session | undefined;
  let answeredAt = 0;

  async function call(name: RemoteName, input: object, mayLogIn = true): Promise<unknown> {
    const credential = env.CONVECT_TOKEN || (await session?.token());
    const headers = {
      'content-type': 'application/json',
      ...handed,
      ...(credential && { 'x-auth-token': credential }),
    };
    const body = JSON.stringify(input);
    const isPatient = (): boolean => !REMOTE_COMMANDS[name].changes && Date.now() - answeredAt < PATIENCE_MS;
    const url = `${base}/convect/${name}`;
    const log = logCall('POST', url);
    let reply: Response;
    try {
      reply = await fetch(url, { method: 'POST', headers, body, redirect: 'error' });
      log(reply.status, reply.headers.get('x-openstack-request-id') ?? undefined);
      if (reply.status === 503 && isPatient()) throw new Error(await reply.text());
    } catch (error) {
      if (isPatient()) return sleep(RETRY_MS).then(() => call(name, input));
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
    if (isOtherVersion(reply))
      throw new Error(
        `The service at ${server} does not take the commands of this release of Convect. Upgrade the service, or use a "convect" of the service's own release.`,
      );
    if (reply.ok) return answer.result;
    if (reply.status === 401 && mayLogIn && !env.CONVECT_TOKEN) {
      const config = findCloudConfig({ name: cloud, env });
      if (!config) throw new Error(`The service at ${server} needs a token. Give --cloud, or set CONVECT_TOKEN.`);
      session = connect(config);
      return call(name, input, false);
    }
    throw new CommandFailure(
      answer.error?.message ?? `The service at ${server} answered ${reply.status}.`,
      {},
      answer.diagnostics,
    );
  }

  return call as Run<RemoteName>;
}
