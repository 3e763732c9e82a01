// What a route is, and what its handler is given.
import type { Caller, Session } from '../engine/index.js';
import type { Runtime } from '../runtime/index.js';
import { getStack, type StackSummary } from '../store/index.js';
import { isMap, parseJson, type Value } from '../template/index.js';
import type { Principal, Role } from './auth.js';
import { badRequest, notFound } from './fault.js';
import { Fields } from './fields.js';

export interface Service {
  readonly runtime: Runtime;
  /** Stacks with one of these tags are listed only on request. */
  readonly hiddenTags: readonly string[];
  readonly maxStacksPerProject: number | undefined;
  /** Fetches a URL that a user gave, if the operator allows it. */
  fetchText(url: string): Promise<string>;
}

/** A reply other than 200. */
export class Reply {
  constructor(
    readonly status: number,
    readonly body?: unknown,
    readonly location?: string,
  ) {}
}

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';

export interface Route {
  readonly method: Method;
  /** Under `/v1/:project`. */
  readonly path: string;
  readonly summary: string;
  readonly role: Role;
  /** The members of the query that it reads. */
  readonly query?: readonly string[];
  handle(call: Call): unknown;
}

export interface Incoming {
  readonly parameters: Readonly<Record<string, string | undefined>>;
  /** As the client reaches it. */
  readonly url: URL;
  /** The address of this service, as the client reaches it. */
  readonly origin: string;
  readonly body: string | undefined;
}

export class Call {
  readonly query: Fields;
  private parsed: Value | undefined;
  private knownCaller: Promise<Caller> | undefined;

  constructor(
    readonly service: Service,
    readonly principal: Principal,
    readonly incoming: Incoming,
  ) {
    this.query = Fields.ofQuery(incoming.url.searchParams);
  }

  get runtime(): Runtime {
    return this.service.runtime;
  }

  parameter(name: string): string {
    return this.incoming.parameters[name] ?? '';
  }

  /** Null if there is no body. */
  get json(): Value {
    try {
      this.parsed ??= this.incoming.body?.trim() ? parseJson(this.incoming.body) : null;
    } catch (error) {
      throw badRequest(`The body is not valid JSON: ${(error as Error).message}`);
    }
    return this.parsed;
  }

  get body(): Fields {
    const json = this.json ?? new Map();
    if (!isMap(json)) throw badRequest('The body must be a JSON object.');
    return new Fields(json);
  }

  caller(): Promise<Caller> {
    this.knownCaller ??= this.principal.caller();
    return this.knownCaller;
  }

  /** Another project's stack looks like one that does not exist, except to an administrator. */
  maySee(stack: StackSummary | undefined): stack is StackSummary {
    return stack !== undefined && (stack.projectId === this.principal.projectId || this.principal.role === 'admin');
  }

  /** The stack that the path names. */
  async stack({ orDeleted = false } = {}): Promise<StackSummary> {
    const stack = await getStack(this.runtime.store.db, this.parameter('id'));
    const name = this.parameter('name');
    if (!this.maySee(stack) || stack.name !== name || (stack.deletedAt !== null && !orDeleted))
      throw notFound('Stack', name);
    return stack;
  }

  async session(stack: StackSummary): Promise<Session> {
    return this.runtime.engine.session(await this.caller(), stack);
  }

  stackUrl({ projectId, name, id }: Pick<StackSummary, 'projectId' | 'name' | 'id'>): string {
    return `${this.incoming.origin}/v1/${encodeURIComponent(projectId)}/stacks/${encodeURIComponent(name)}/${id}`;
  }
}
