import type { PasswordLogin } from '../api/console/login.js';
import type { ConsoleSettings } from '../api/console/pages.js';
import type { Viewer } from '../api/console/viewer.js';
import type { InputOf, RemoteName, ResultOf } from '../app/index.js';
import type { Diagnostic } from '../template/index.js';
import { Shared } from './shared.js';

const TOKEN_KEY = 'convect.token';
/** A connection that hangs counts as lost. */
const HEARTBEAT_TIMEOUT_MS = 15_000;

/** It lasts as long as the tab. */
export const token = new Shared(sessionStorage.getItem(TOKEN_KEY) ?? '');
token.watch((value) => (value ? sessionStorage.setItem(TOKEN_KEY, value) : sessionStorage.removeItem(TOKEN_KEY)));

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

async function request<T>(path: string, body?: object, signal?: AbortSignal): Promise<T> {
  let reply: Response;
  let answer: { error?: { message: string }; diagnostics?: Diagnostic[] };
  try {
    reply = await fetch(path, {
      method: body ? 'POST' : 'GET',
      headers: { 'content-type': 'application/json', 'x-auth-token': token.value },
      body: JSON.stringify(body),
      cache: 'no-store',
      signal,
    });
    // What is not JSON comes from a proxy that cannot reach the service.
    answer = await reply.json();
  } catch {
    isConnected.set(false);
    throw new Failure('The service did not answer.');
  }
  isConnected.set(true);
  if (reply.ok) return answer as T;
  throw new Failure(answer.error?.message ?? `The service answered ${reply.status}.`, reply.status, answer.diagnostics);
}

export async function call<Name extends RemoteName>(name: Name, input: InputOf<Name>): Promise<ResultOf<Name>> {
  return (await request<{ result: ResultOf<Name> }>(`../v1/-/convect/${name}`, input)).result;
}

export const readSettings = (): Promise<ConsoleSettings> => request('settings');
export const readViewer = (): Promise<Viewer> =>
  request('../v1/-/viewer', undefined, AbortSignal.timeout(HEARTBEAT_TIMEOUT_MS));

export const logIn = async (login: PasswordLogin): Promise<string> =>
  (await request<{ token: string }>('login', login)).token;
