// Heat's fault documents. Every error of the engine is mapped to one here, and nowhere else.

import { STATUS_CODES } from 'node:http';
import type { Reason, RefusalCode } from '../app/index.js';
import { asRefusal, RequestRefusal } from '../app/index.js';
import { CloudError, CloudUnavailable } from '../openstack/index.js';
import type { Diagnostic } from '../template/index.js';

export class Fault extends Error {
  /** The seconds after which the request is worth repeating. */
  retryAfter?: number;

  constructor(
    readonly status: number,
    /** The name of Heat's exception. */
    readonly type: string,
    message: string,
    readonly diagnostics: readonly Diagnostic[] = [],
  ) {
    super(message);
  }
}

export const badRequest = (message: string): Fault => new Fault(400, 'HTTPBadRequest', message);
export const forbidden = (message: string): Fault => new Fault(403, 'Forbidden', message);
export const notFound = (entity: string, name: string): Fault =>
  new Fault(404, 'EntityNotFound', `The ${entity} (${name}) could not be found.`);

const REFUSALS: Record<RefusalCode, readonly [status: number, type: string]> = {
  invalid: [400, 'StackValidationFailed'],
  'not-found': [404, 'EntityNotFound'],
  exists: [409, 'StackExists'],
  busy: [409, 'ActionInProgress'],
  stale: [409, 'ConcurrentTransaction'],
  'not-supported': [400, 'NotSupported'],
  forbidden: [403, 'Forbidden'],
  protected: [409, 'StackProtected'],
  'wrong-cloud': [403, 'Forbidden'],
  limit: [400, 'RequestLimitExceeded'],
};

const REASONS: Record<Reason, readonly [status: number, type: string]> = {
  malformed: [400, 'HTTPBadRequest'],
  'no-such-resource': [404, 'ResourceNotFound'],
  'no-such-record': [404, 'NotFound'],
  'in-use': [400, 'InvalidRestrictedAction'],
  // It has no Retry-After: the request may have been committed, so a client must not repeat it blindly.
  'store-unavailable': [503, 'HTTPServiceUnavailable'],
};

const PROBLEM_TYPES: Record<string, string> = {
  'unknown-parameter': 'UnknownUserParameter',
  'missing-parameter': 'UserParameterMissing',
  'immutable-parameter': 'ImmutableParameterModified',
  circle: 'CircularDependencyException',
  limit: 'RequestLimitExceeded',
};

export function faultOf(error: unknown): Fault {
  if (error instanceof Fault) return error;
  const refusal = asRefusal(error);
  if (refusal) {
    const [status, type] = refusal instanceof RequestRefusal ? REASONS[refusal.reason] : REFUSALS[refusal.code];
    const code = refusal.diagnostics.find(({ severity }) => severity === 'error')?.code;
    return new Fault(status, PROBLEM_TYPES[code ?? ''] ?? type, refusal.message, refusal.diagnostics);
  }
  if (error instanceof CloudUnavailable) return new Fault(503, 'HTTPServiceUnavailable', error.message);
  if (error instanceof CloudError)
    return error.status < 500 ? badRequest(error.message) : new Fault(502, 'HTTPBadGateway', error.message);
  // The HTTP server's own refusals, such as a body that is too large.
  const { statusCode = 500, message } = error as Error & { statusCode?: number };
  if (statusCode < 500) return new Fault(statusCode, `HTTP${STATUS_CODES[statusCode]?.replace(/\W/g, '')}`, message);
  return new Fault(
    500,
    'HTTPInternalServerError',
    "Something went wrong in the service. Its log has the cause, under this request's id.",
  );
}

export function faultDocument({ status, type, message, diagnostics }: Fault): object {
  const title = STATUS_CODES[status];
  return {
    code: status,
    title,
    explanation: message,
    error: { type, message, traceback: null },
    ...(diagnostics.length > 0 && { diagnostics }),
  };
}
