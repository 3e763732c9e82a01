// The CloudFormation query API: it tells a guest's key from a user's, and runs the action.

import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import type { Guest } from '../../app/guests.js';
import { guestWithSecret } from '../../app/guests.js';
import type { StackIdentity } from '../../app/index.js';
import { stackArn } from '../../template/index.js';
import type { Authentication } from '../auth/index.js';
import { isLoopback } from '../auth/none.js';
import { OWN_PROJECT, type Principal } from '../auth/principal.js';
import { Fault, faultOf, forbidden } from '../fault.js';
import type { Service } from '../route.js';
import { changingActions } from './changing-actions.js';
import { readingActions } from './reading-actions.js';
import { sendError, sendResult } from './replies.js';
import { policyReportIn, required, resourceDetail } from './resource-actions.js';
import { type QueryRequest, type Signature, signatureOf } from './signature.js';
import { UserCall } from './user-call.js';

interface Parts {
  readonly service: Service;
  readonly authentication: Authentication;
  readonly log: Logger;
}

const ACTIONS = new Map(Object.entries({ ...readingActions, ...changingActions }));
const MAX_PARAMETERS = 5000;

const wrongSignature = (): Fault =>
  new Fault(403, 'SignatureDoesNotMatch', 'The signature is wrong, or its key does not exist or has been deleted.');

function queryRequest({ service }: Parts, { method, host, headers, originalUrl, body }: FastifyRequest): QueryRequest {
  const [path = '/'] = originalUrl.split('?', 1);
  const query = new URLSearchParams(originalUrl.slice(path.length));
  const text = typeof body === 'string' ? body : '';
  const form = headers['content-type']?.includes('x-www-form-urlencoded') ? text.split('&', MAX_PARAMETERS + 1) : [];
  if (form.length > MAX_PARAMETERS)
    throw new Fault(400, 'RequestLimitExceeded', `A request has at most ${MAX_PARAMETERS} parameters.`);
  const { url, apiUrl } = service.runtime.guests ?? {};
  const prefix = [url, apiUrl].map((each) => URL.parse(each ?? '')).find((each) => each?.host === host)?.pathname ?? '';
  const parameters = new URLSearchParams([...query, ...new URLSearchParams(form.join('&'))]);
  return { method, host, path: prefix.replace(/\/$/, '') + path, headers, query, parameters, body: text };
}

async function asGuest(guest: Guest, action: string, parameters: URLSearchParams): Promise<object> {
  const use = action === 'DescribeStackResource' ? 'read' : action === 'SignalResource' ? 'signal' : undefined;
  if (!use) throw forbidden(`A guest's key is not good for ${action}.`);
  const [named, name] = [required(parameters, 'StackName'), required(parameters, 'LogicalResourceId')];
  const isStack = (stack: StackIdentity): boolean => [stack.name, stack.id, stackArn(stack)].includes(named);
  const resource = await guest.reach(use, isStack, name);
  if (!resource) throw forbidden(`This key may not ${use} the resource ${name} of the stack ${named}.`);
  if (use === 'read') return resourceDetail(resource.state, await resource.metadata());
  await resource.reportToPolicy(policyReportIn(parameters));
  return {};
}

/**
 * Any page can make a browser send a GET, and a browser says where that came from only to loopback and HTTPS. A page
 * cannot add a header, and its POST carries an Origin, which is checked later.
 */
function checkIsNoPage({ method, host, headers, parameters }: QueryRequest): void {
  const isPlainGet = method !== 'POST' && !headers.authorization && !headers['x-auth-token'];
  const isBrowser = headers.referer !== undefined || headers['user-agent']?.startsWith('Mozilla/');
  if (headers['sec-fetch-site'] || (isPlainGet && isBrowser))
    throw forbidden('With --auth none, the query API refuses browsers.');
  if (
    isPlainGet &&
    !isLoopback(host.replace(/:\d+$/, '')) &&
    !Object.hasOwn(readingActions, parameters.get('Action') ?? '')
  )
    throw forbidden('With --auth none, an action that changes something needs a POST or an Authorization header.');
}

async function userOf(
  { authentication }: Parts,
  http: FastifyRequest,
  request: QueryRequest,
  signature?: Signature,
): Promise<Principal> {
  const { kind, authenticate, tokenFor } = authentication;
  // The guests' port may be open to the network even where users are not checked.
  const isOpen = kind === 'none' && isLoopback(http.socket.localAddress?.replace(/^::ffff:/, '') ?? '');
  if (isOpen) checkIsNoPage(request);
  if (isOpen || (kind !== 'none' && request.headers['x-auth-token'])) return authenticate(request.headers, OWN_PROJECT);
  if (!signature) throw new Fault(403, 'MissingAuthenticationToken', 'The request must be signed.');
  const token = await tokenFor?.(request, signature);
  if (!token) throw wrongSignature();
  return authenticate({ ...request.headers, 'x-auth-token': token }, OWN_PROJECT);
}

async function resultOf(
  parts: Parts,
  http: FastifyRequest,
  request: QueryRequest,
  action: string,
  origin: string,
): Promise<object> {
  const run = ACTIONS.get(action);
  if (!run) throw new Fault(400, 'InvalidAction', `There is no action "${action.slice(0, 100)}".`);
  const signature = signatureOf(request);
  if (signature && /^[0-9a-f]{64}$/.test(signature.keyId)) {
    const guest = await guestWithSecret(parts.service.runtime, signature.keyId, signature.isMadeWith);
    if (!guest) throw wrongSignature();
    return asGuest(guest, action, request.parameters);
  }
  const principal = await userOf(parts, http, request, signature);
  parts.service.requestRate.admit(principal.projectId, 'The project');
  return run(new UserCall(parts.service, principal, request.parameters, origin)).finally(() => principal.release?.());
}

export const isQuery = ({ originalUrl }: FastifyRequest): boolean => /[?&]Action=/.test(originalUrl);

export async function serveQuery(
  parts: Parts,
  http: FastifyRequest,
  reply: FastifyReply,
  origin: string,
): Promise<FastifyReply> {
  let asJson = false;
  try {
    const request = queryRequest(parts, http);
    asJson = request.parameters.get('ContentType') === 'JSON';
    const action = required(request.parameters, 'Action');
    return sendResult(reply, asJson, action, await resultOf(parts, http, request, action, origin));
  } catch (error) {
    const fault = faultOf(error);
    if (fault.status >= 500) parts.log.error({ request_id: http.id, err: error }, 'request failed');
    return sendError(reply, asJson, fault);
  }
}
