// The query API's documents, in XML or JSON.

import XmlBuilder from 'fast-xml-builder';
import type { FastifyReply } from 'fastify';
import { isLazyList } from '../../template/index.js';
import type { Fault } from '../fault.js';
import { contentOf } from '../send.js';

const xml = new XmlBuilder();

const MEMBERS_IN_A_PIECE = 250;
/** Keeps the place of a long list's members while the rest of its document is written. */
const STAND_IN = '(members)';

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

interface Format {
  readonly type: string;
  write(document: object): string;
  /** A list's members, without what encloses them. */
  writeMembers(members: unknown[]): string;
  readonly separator: string;
}

const JSON_FORMAT: Format = {
  type: 'application/json; charset=utf-8',
  write: (document) => JSON.stringify(document, inEpochSeconds),
  writeMembers: (members) => JSON_FORMAT.write(members).slice(1, -1),
  separator: ',',
};

/** The XML has no namespace, since os-collect-config looks for bare names. */
const XML_FORMAT: Format = {
  type: 'text/xml; charset=utf-8',
  write: (document) => xml.build(forXml(document)),
  writeMembers: (members) => XML_FORMAT.write(members),
  separator: '',
};

const formatOf = (asJson: boolean): Format => (asJson ? JSON_FORMAT : XML_FORMAT);

function* piecesOf(format: Format, outline: string, list: Iterable<unknown>): Generator<string, void> {
  const [before = '', after = ''] = outline.split(format.writeMembers([STAND_IN]));
  let [start, members]: [string, unknown[]] = [before, []];
  for (const member of list) {
    if (members.length === MEMBERS_IN_A_PIECE) {
      yield start + format.writeMembers(members);
      [start, members] = [format.separator, []];
    }
    members.push(member);
  }
  yield start + format.writeMembers(members) + after;
}

/** One member of `result` may be a list of `lazyMap`, which is written in pieces. */
export function sendResult(reply: FastifyReply, asJson: boolean, action: string, result: object): FastifyReply {
  const format = formatOf(asJson);
  const ResponseMetadata = { RequestId: reply.request.id };
  const textOf = (content: object): string =>
    format.write({ [`${action}Response`]: { [`${action}Result`]: content, ResponseMetadata } });
  const [name, list] = Object.entries(result).find(([, member]) => isLazyList(member)) ?? [];
  reply.type(format.type);
  if (name === undefined) return reply.send(textOf(result));
  return reply.send(contentOf(piecesOf(format, textOf({ ...result, [name]: [STAND_IN] }), list)));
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
  const { type, write } = formatOf(asJson);
  return reply
    .code(status)
    .type(type)
    .send(write({ ...(asJson && error), ErrorResponse: error }));
}
