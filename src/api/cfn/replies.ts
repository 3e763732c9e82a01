// The query API's documents, in XML or JSON.

import XmlBuilder from 'fast-xml-builder';
import type { FastifyReply } from 'fastify';
import type { Fault } from '../fault.js';

const xml = new XmlBuilder();

/** Characters that XML cannot hold in any form, such as the colours in a script's output. */
const NOT_IN_XML = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;

function forXml(value: unknown): unknown {
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return { member: value.map(forXml) };
  if (typeof value === 'string') return value.replace(NOT_IN_XML, '\ufffd');
  if (typeof value !== 'object' || value === null) return value ?? undefined;
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, forXml(member)]));
}

function inEpochSeconds(this: Record<string, unknown>, name: string, value: unknown): unknown {
  const original = this[name];
  return original instanceof Date ? original.getTime() / 1000 : value;
}

/** The XML has no namespace, since os-collect-config looks for bare names. */
function send(reply: FastifyReply, asJson: boolean, document: object): FastifyReply {
  return asJson
    ? reply.type('application/json').send(JSON.stringify(document, inEpochSeconds))
    : reply.type('text/xml; charset=utf-8').send(xml.build(forXml(document)));
}

export function sendResult(reply: FastifyReply, asJson: boolean, action: string, result: object): FastifyReply {
  const ResponseMetadata = { RequestId: reply.request.id };
  return send(reply, asJson, { [`${action}Response`]: { [`${action}Result`]: result, ResponseMetadata } });
}

/** The types of faults that are Amazon's codes already. */
const OWN_CODES =
  /^(IncompleteSignature|RequestExpired|SignatureDoesNotMatch|InvalidClientTokenId|MissingAuthenticationToken|InvalidAction|MissingParameter|InvalidParameterCombination)$/;

function errorOf({ status, type }: Fault): [status: number, code: string] {
  if (OWN_CODES.test(type)) return [status, type];
  if (status === 401 || status === 403) return [403, 'AccessDenied'];
  if (status >= 500) return [status, status === 503 ? 'ServiceUnavailable' : 'InternalFailure'];
  if (status === 429) return [429, 'Throttling'];
  if (type === 'RequestLimitExceeded') return [400, 'LimitExceededException'];
  return [400, type === 'StackExists' ? 'AlreadyExistsException' : 'ValidationError'];
}

export function sendError(reply: FastifyReply, asJson: boolean, fault: Fault): FastifyReply {
  const [status, Code] = errorOf(fault);
  if (fault.retryAfter) reply.header('retry-after', fault.retryAfter);
  const error = {
    Error: { Type: status < 500 ? 'Sender' : 'Receiver', Code, Message: fault.message },
    RequestId: reply.request.id,
  };
  // Amazon's tools read the JSON without its wrapping, and Heat's clients with it.
  return send(reply.code(status), asJson, { ...(asJson && error), ErrorResponse: error });
}
