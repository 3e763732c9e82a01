// What a route's handler is given, and what it gives back.

import type { IncomingHttpHeaders } from 'node:http';
import type { Doc, Json, Store } from './store.js';

export interface Caller {
  readonly userId: string;
  /** Empty when the token has no project. */
  readonly projectId: string;
  readonly admin: boolean;
}

/** Milliseconds that each kind of status takes to settle. `request` is added to every call. */
export type Delays = Readonly<Partial<Record<string, number>>>;

export interface Settings {
  readonly delays: Delays;
  readonly pageSize?: number;
  readonly tokenSeconds: number;
}

/** What other collections have to say about a collection's documents, so that it need not know of them. */
export interface Rules<T extends Doc = Doc> {
  /** Runs after the collection's own hook, on a document that is complete but for what this adds. */
  creating?(context: Context, doc: T): void;
  created?(context: Context, doc: T): void;
  /** This and `deleting` run before the collection's own hook, which may start the change. */
  updating?(context: Context, doc: T, before: T, changes: Json): void;
  deleting?(context: Context, doc: T): void;
  removed?(context: Context, doc: T): void;
  view?(context: Context, doc: T): Json;
}

export interface Context {
  /** By the kind of collection that they are about. */
  readonly rules: ReadonlyMap<string, Rules>;
  readonly store: Store;
  readonly settings: Settings;
  readonly caller: Caller;
  /** The address that the client used. Links are built from it, since each process has its own port. */
  readonly url: URL;
  /** The path's named parts. */
  readonly params: Readonly<Record<string, string | undefined>>;
  readonly headers: IncomingHttpHeaders;
  /** The body, if it was JSON. */
  readonly body: unknown;
  readonly bytes: Buffer;
  /** The minor number of the microversion. */
  readonly version: number;
}

export interface Reply {
  readonly status: number;
  /** Text and buffers go as they are, anything else as JSON. */
  readonly body?: unknown;
  readonly headers?: Readonly<Record<string, string>>;
}

export type Method = 'GET' | 'HEAD' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export interface Route {
  readonly method: Method;
  readonly path: string;
  readonly handle: (context: Context) => Reply;
  /** Needs no token. */
  readonly open?: boolean;
  /** For a request whose query has this member in place of a token: checks it, and gives who is calling. */
  readonly signed?: readonly [member: string, check: (context: Context) => Caller];
}

export const route = (method: Method, path: string, handle: Route['handle']): Route => ({ method, path, handle });
export const open = (closed: Route): Route => ({ ...closed, open: true });
export const ok = (body: unknown): Reply => ({ status: 200, body });
export const accepted = (body?: unknown): Reply => ({ status: 202, body });
export const noContent: Reply = { status: 204 };

export function param(context: Context, name = 'id'): string {
  return context.params[name] ?? '';
}

export function isTrue(value: unknown): boolean {
  return /^(true|t|1|yes|y|on)$/i.test(String(value));
}

export function queryFlag(context: Context, name: string): boolean {
  const value = context.url.searchParams.get(name);
  return value === '' || isTrue(value);
}

/** For what one service asks of another with its own rights. */
export function elevated(context: Context, projectId = context.caller.projectId): Context {
  return { ...context, caller: { ...context.caller, projectId, admin: true } };
}

/** Members that a reply has only from some microversion on. */
export function since(context: Context, version: number, members: Json): Json {
  return context.version >= version ? members : {};
}

/** A context for work that no request asked for: seeding and settling. */
export function systemContext(store: Store, settings: Settings): Context {
  return {
    rules: new Map(),
    store,
    settings,
    caller: { userId: '', projectId: '', admin: true },
    url: new URL('http://sandbox.invalid'),
    params: {},
    headers: {},
    body: undefined,
    bytes: Buffer.alloc(0),
    version: Number.POSITIVE_INFINITY,
  };
}
