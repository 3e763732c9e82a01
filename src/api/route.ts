// What a route is, and what its handler is given.

import { setImmediate as nextTurn } from 'node:timers/promises';
import type {
  Caller,
  GlobalEnvironment,
  Role,
  Run,
  StackIdentity,
  StackPath,
  StackRef,
  StackView,
} from '../app/index.js';
import { budgetFor, homeOf, NO_GLOBAL_ENVIRONMENT, OperationLimit, runnerFor } from '../app/index.js';
import type { Schema } from '../app/schema.js';
import { checkHome, type Home } from '../clouds/clouds.js';
import type { Access, Runtime } from '../runtime/index.js';
import { inSlices, isMap, parseJson, readJson, type Value } from '../template/index.js';
import type { Principal } from './auth/principal.js';
import type { Config } from './config.js';
import { badRequest } from './fault.js';
import { allowedFetch } from './fetch.js';
import { Fields } from './fields.js';
import { RateLimit } from './rate-limit.js';

export interface Service {
  readonly runtime: Runtime;
  readonly config: Config;
  readonly globalEnvironment: GlobalEnvironment;
  /** Holds each project to its rate of requests. */
  readonly requestRate: RateLimit;
  readonly operationLimit: OperationLimit;
}

/** A project may use this many seconds of its rate at once. */
const BURST_SECONDS = 5;

export function serviceOf(runtime: Runtime, config: Config, globalEnvironment = NO_GLOBAL_ENVIRONMENT): Service {
  const { requests_per_second: rate, operations_per_project: operations } = config.limits;
  const requestRate = new RateLimit(rate, rate * BURST_SECONDS);
  return { runtime, config, globalEnvironment, requestRate, operationLimit: new OperationLimit(runtime, operations) };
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
  readonly body?: Schema;
  /** By status, the body of each reply other than a fault. */
  readonly replies: Readonly<Record<number, Schema | null>>;
  handle(call: Call): unknown;
}

export interface Incoming {
  readonly parameters: Readonly<Record<string, string | undefined>>;
  /** As the client reaches it. */
  readonly url: URL;
  /** The address of this service, as the client reaches it. */
  readonly origin: string;
  readonly body: string | undefined;
  readonly idempotencyKey?: string;
}

const CHARACTERS_PER_TURN = 30_000;
const MAX_TURNS = 16;

export class Call {
  readonly query: Fields;
  readonly access: Access;
  /** Runs a command for the caller. */
  readonly run: Run;
  private parsed: Value | undefined;
  private failure: unknown;
  private readonly callers = new Map<string | undefined, Promise<Caller>>();

  constructor(
    readonly service: Service,
    readonly principal: Principal,
    readonly incoming: Incoming,
  ) {
    this.query = Fields.ofQuery(incoming.url.searchParams);
    this.access = principal.access ?? this.accessInProject();
    this.run = runnerFor(service.runtime, this.access);
  }

  parameter(name: string): string {
    return this.incoming.parameters[name] ?? '';
  }

  /** Parses a long body in slices. What is wrong with it is told when the route asks for it. */
  async readBody(): Promise<void> {
    const { body = '' } = this.incoming;
    if (body.length < CHARACTERS_PER_TURN || !body.trim()) return;
    try {
      this.parsed = await budgetFor(this.principal.projectId).run(() => inSlices(body, () => readJson(body)));
    } catch (error) {
      this.failure = error;
    }
  }

  /** Null if there is no body. */
  get json(): Value {
    try {
      if (this.failure) throw this.failure;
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

  /** Between the steps that read a large body: lets the requests that have piled up meanwhile go first. */
  async giveWay(): Promise<void> {
    // Node accepts one waiting connection in a turn, so one turn would not do. An idle one takes microseconds.
    const turns = Math.min(MAX_TURNS, Math.floor((this.incoming.body?.length ?? 0) / CHARACTERS_PER_TURN));
    for (let turn = 0; turn < turns; turn++) await nextTurn();
  }

  /** Who acts on this stack; without one, who would create a stack. */
  private caller(stack?: StackRef): Promise<Caller> {
    const caller = this.callers.get(stack?.rootId) ?? this.admittedCaller(stack);
    this.callers.set(stack?.rootId, caller);
    return caller;
  }

  private async admittedCaller(stack: StackRef | undefined): Promise<Caller> {
    const caller = await this.principal.caller(stack);
    if (stack) checkHome(stack.name, await homeOf(this.service.runtime, stack), caller.home as unknown as Home);
    const credential: Caller['credential'] = async (stackId) => {
      await this.service.operationLimit.admit(this, stack?.projectId ?? caller.projectId, stackId);
      return caller.credential(stackId);
    };
    return { ...caller, credential };
  }

  private accessInProject(): Access {
    const { projectId, role, isProjectAdmin = false } = this.principal;
    const { globalEnvironment, config } = this.service;
    const { stacks_per_project: maxStacks, body_bytes: maxBytes } = config.limits;
    const fetch = allowedFetch(config.fetch, maxBytes);
    return {
      projectId,
      role,
      rules: { globalEnvironment, maxStacks, maxBytes, fetch, giveWay: () => this.giveWay() },
      caller: (stack) => this.caller(stack),
      mayPublish: (scope) => scope === 'private' || role === 'admin' || (scope === 'project' && isProjectAdmin),
    };
  }

  /** The stack that the URL names. */
  get stack(): StackPath {
    return { name: this.parameter('name'), id: this.parameter('id') };
  }

  /** Its record. A route reads this before its body, since Heat says "not found" before "bad request". */
  record({ orDeleted = false } = {}): Promise<StackView> {
    return this.run('getStack', { stack: this.stack, orDeleted });
  }

  stackUrl({ projectId, name, id }: StackIdentity): string {
    return `${this.incoming.origin}/v1/${encodeURIComponent(projectId)}/stacks/${encodeURIComponent(name)}/${id}`;
  }
}
