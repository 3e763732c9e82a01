import type { PasswordLogin } from '../api/console/login.js';
import type { ConsoleSettings } from '../api/console/pages.js';
import type { Viewer } from '../api/console/viewer.js';
import type { InputOf, RemoteName, ResultOf } from '../app/index.js';
import type { Diagnostic } from '../template/index.js';
import { token } from './session.js';
import { Shared } from './shared.js';

/** A connection that hangs counts as lost. */
const HEARTBEAT_TIMEOUT_MS = 15_000;
const POLL_TIMEOUT_MS = 30_000;
/** The commands that pages repeat, and that read only the store. The others take as long as the cloud does. */
const POLLS: readonly RemoteName[] = ['list', 'show', 'events', 'resources', 'hooks', 'history', 'timing', 'failure'];

/** When one request hangs, those beside it most likely do too. All are given up, so that their pages ask again. */
let inFlight = new AbortController();

function giveUp(): void {
  inFlight.abort();
  inFlight = new AbortController();
}

export const isConnected = new Shared(true);

export class Failure extends Error {
  constructor(
    message: string,
    /** 0 if the service did not answer. */
    readonly status = 0,
    readonly diagnostics: readonly Diagnostic[] = [],
  ) {
    super(message);
  }
}

async function request<T>(path: string, body?: object, timeoutMs?: number): Promise<T> {
  const timer = timeoutMs && setTimeout(giveUp, timeoutMs);
  let reply: Response;
  let answer: { error?: { message: string }; diagnostics?: Diagnostic[] };
  try {
    reply = await fetch(path, {
      method: body ? 'POST' : 'GET',
      headers: { 'content-type': 'application/json', 'x-auth-token': token.value },
      body: JSON.stringify(body),
      cache: 'no-store',
      signal: inFlight.signal,
    });
    // What is not JSON comes from a proxy that cannot reach the service.
    answer = await reply.json();
  } catch {
    isConnected.set(false);
    throw new Failure('The service did not answer.');
  } finally {
    clearTimeout(timer);
  }
  isConnected.set(true);
  if (reply.ok) return answer as T;
  throw new Failure(answer.error?.message ?? `The service answered ${reply.status}.`, reply.status, answer.diagnostics);
}

export async function call<Name extends RemoteName>(name: Name, input: InputOf<Name>): Promise<ResultOf<Name>> {
  const timeoutMs = POLLS.includes(name) ? POLL_TIMEOUT_MS : undefined;
  return (await request<{ result: ResultOf<Name> }>(`../v1/-/convect/${name}`, input, timeoutMs)).result;
}

export const readSettings = (): Promise<ConsoleSettings> => request('settings');
export const readViewer = (): Promise<Viewer> => request('../v1/-/viewer', undefined, HEARTBEAT_TIMEOUT_MS);

export const logIn = async (login: PasswordLogin): Promise<string> =>
  (await request<{ token: string }>('login', login)).token;
