// A user's action. It runs the REST API's routes, so both APIs keep the same rules.
import { findStack } from '../../runtime/access.js';
import type { StackSummary } from '../../store/index.js';
import { stringifyJson } from '../../template/index.js';
import { type Principal, ROLES, type Role } from '../auth/principal.js';
import { Fault, forbidden } from '../fault.js';
import { Call, type Method, Reply, type Route, type Service } from '../route.js';
import { routes } from '../routes.js';
import { required } from './resource-actions.js';

export interface RestRequest {
  readonly stack?: StackSummary;
  readonly query?: Record<string, string>;
  readonly body?: object;
}

export class UserCall {
  constructor(
    readonly service: Service,
    readonly principal: Principal,
    readonly parameters: URLSearchParams,
    private readonly origin: string,
  ) {}

  requireRole(role: Role): void {
    if (ROLES.indexOf(this.principal.role) < ROLES.indexOf(role)) throw forbidden(`This needs the role ${role}.`);
  }

  private call({ stack, query, body }: RestRequest): Call {
    const { service, principal, origin } = this;
    const url = new URL(`${origin}?${new URLSearchParams(query)}`);
    const parameters = { name: stack?.name, id: stack?.id };
    return new Call(service, principal, { origin, url, parameters, body: body && stringifyJson(body) });
  }

  async rest<T>(method: Method, path: string, request: RestRequest = {}): Promise<T> {
    const route = routes.find((each) => each.method === method && each.path === path) as Route;
    this.requireRole(route.role);
    const call = this.call(request);
    try {
      const result = await route.handle(call);
      return (result instanceof Reply ? result.body : result) as T;
    } finally {
      this.service.admission.release(call);
    }
  }

  /** By name, id or ARN. Only the last two find one that is deleted or nested. */
  async stack(name = required(this.parameters, 'StackName')): Promise<StackSummary> {
    const call = this.call({});
    const { runtime } = this.service;
    const stack =
      (await findStack(runtime, call.access, name)) ?? (await call.stacks.get(name.split('/').at(-1) ?? ''));
    // Amazon's words, which SDKs' users match.
    if (!stack) throw new Fault(404, 'EntityNotFound', `Stack with id ${name} does not exist`);
    return stack;
  }
}
