// What a route is, and what its handler is given.

import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Caller, Evaluator } from '../engine/index.js';
import { evaluatorFor } from '../engine/index.js';
import { homeOf } from '../runtime/access.js';
import { checkHome, type Home } from '../runtime/clouds.js';
import type { Access, Runtime } from '../runtime/index.js';
import type { ProjectRecords, StackDirectory, StackSummary } from '../store/index.js';
import { isMap, parseJson, type Value } from '../template/index.js';
import type { Admission } from './admission.js';
import type { Principal, Role } from './auth/principal.js';
import type { Config } from './config.js';
import { badRequest, notFound } from './fault.js';
import { Fields } from './fields.js';
import type { GlobalEnvironment } from './global-environment.js';
import type { Schema } from './schema.js';

export interface Service {
  readonly runtime: Runtime;
  readonly config: Config;
  readonly globalEnvironment: GlobalEnvironment;
  readonly admission: Admission;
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
}

const CHARACTERS_PER_TURN = 30_000;
const MAX_TURNS = 16;

export class Call {
  readonly query: Fields;
  private parsed: Value | undefined;
  private readonly callers = new Map<string | undefined, Promise<Caller>>();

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

  /** Between the steps that read a large body: lets the requests that have piled up meanwhile go first. */
  async giveWay(): Promise<void> {
    // Node accepts one waiting connection in a turn, so one turn would not do. An idle one takes microseconds.
    const turns = Math.min(MAX_TURNS, Math.floor((this.incoming.body?.length ?? 0) / CHARACTERS_PER_TURN));
    for (let turn = 0; turn < turns; turn++) await nextTurn();
  }

  /** Who acts on this stack; without one, who would create a stack. */
  caller(stack?: StackSummary): Promise<Caller> {
    const caller = this.callers.get(stack?.rootId) ?? this.admittedCaller(stack);
    this.callers.set(stack?.rootId, caller);
    return caller;
  }

  private async admittedCaller(stack: StackSummary | undefined): Promise<Caller> {
    const caller = await this.principal.caller(stack);
    if (stack) checkHome(stack.name, await homeOf(this.runtime, stack), caller.home as unknown as Home);
    const credential: Caller['credential'] = async (stackId) => {
      await this.service.admission.admit(this, stack?.projectId ?? caller.projectId, stackId);
      return caller.credential(stackId);
    };
    return { ...caller, credential };
  }

  get access(): Access {
    const { projectId, role, isProjectAdmin = false } = this.principal;
    return {
      projectId,
      maxStacks: this.service.config.limits.stacks_per_project,
      caller: (stack) => this.caller(stack),
      mayPublish: (scope) => scope === 'private' || role === 'admin' || (scope === 'project' && isProjectAdmin),
    };
  }

  /** Another project's stack looks like one that does not exist, except to an administrator. */
  get stacks(): StackDirectory {
    return (this.principal.role === 'admin' ? this.runtime.store.allProjects : this.project).stacks;
  }

  get project(): ProjectRecords {
    return this.runtime.store.project(this.principal.projectId);
  }

  /** The project in which to look for a software config or a deployment. Only an administrator's may be another. */
  async projectWith(table: 'softwareConfigs' | 'deployments', id: string): Promise<ProjectRecords> {
    const { store } = this.runtime;
    const projectId = this.principal.role === 'admin' ? await store.allProjects.projectOf(table, id) : undefined;
    return projectId === undefined ? this.project : store.project(projectId);
  }

  /** The stack that the path names. */
  async stack({ orDeleted = false } = {}): Promise<StackSummary> {
    const stack = await this.stacks.get(this.parameter('id'));
    const name = this.parameter('name');
    if (!stack || stack.name !== name || (stack.deletedAt !== null && !orDeleted)) throw notFound('Stack', name);
    return stack;
  }

  async evaluator(stack: StackSummary): Promise<Evaluator> {
    return evaluatorFor(this.runtime.supervisor, await this.caller(stack), stack);
  }

  stackUrl({ projectId, name, id }: Pick<StackSummary, 'projectId' | 'name' | 'id'>): string {
    return `${this.incoming.origin}/v1/${encodeURIComponent(projectId)}/stacks/${encodeURIComponent(name)}/${id}`;
  }
}
