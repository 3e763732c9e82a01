import type { Run, StackView } from '../../app/index.js';
import { hasRole } from '../../app/index.js';
import { stringifyJson } from '../../template/index.js';
import type { Principal } from '../auth/principal.js';
import { Fault, forbidden } from '../fault.js';
import { Call, type Method, Reply, type Route, type Service } from '../route.js';
import { routes } from '../routes.js';
import { required } from './resource-actions.js';

export interface RestRequest {
  readonly stack?: StackView;
  readonly query?: Record<string, string>;
  readonly body?: object;
}

export class UserCall {
  /** For the commands that no REST route runs as these actions need. None of them starts an operation. */
  readonly run: Run;
  constructor(
    readonly service: Service,
    readonly principal: Principal,
    readonly parameters: URLSearchParams,
    private readonly origin: string,
  ) {
    this.run = this.call({}).run;
  }

  private call({ stack, query, body }: RestRequest): Call {
    const { service, principal, origin } = this;
    const url = new URL(`${origin}?${new URLSearchParams(query)}`);
    const parameters = { name: stack?.name, id: stack?.id };
    return new Call(service, principal, { origin, url, parameters, body: body && stringifyJson(body) });
  }

  async rest<T>(method: Method, path: string, request: RestRequest = {}): Promise<T> {
    const route = routes.find((each) => each.method === method && each.path === path) as Route;
    if (!hasRole(this.principal.role, route.role)) throw forbidden(`This needs the role ${route.role}.`);
    const call = this.call(request);
    try {
      const result = await route.handle(call);
      return (result instanceof Reply ? result.body : result) as T;
    } finally {
      this.service.operationLimit.release(call);
    }
  }

  /** By name, id or ARN. Only the last two find one that is deleted or nested. */
  async stack(name = required(this.parameters, 'StackName')): Promise<StackView> {
    const id = name.split('/').at(-1) ?? '';
    const found = await this.run('findStack', { id, name });
    const stack = found?.depth === 0 || found?.id === id ? found : undefined;
    // Amazon's words, which SDKs' users match.
    if (!stack) throw new Fault(404, 'EntityNotFound', `Stack with id ${name} does not exist`);
    return stack;
  }
}
