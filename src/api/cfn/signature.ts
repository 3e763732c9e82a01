// Amazon's signatures, versions 2 and 4, as a server checks them.

import { createHmac, hash } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { isSameSecret } from '../../app/guests.js';
import { Fault } from '../fault.js';

export interface QueryRequest {
  readonly method: string;
  /** As the client wrote them, before any proxy. */
  readonly host: string;
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly query: URLSearchParams;
  /** Those of the query and of a form in the body. */
  readonly parameters: URLSearchParams;
  readonly body: string;
}

export interface Signature {
  readonly keyId: string;
  readonly value: string;
  isMadeWith(secret: string): boolean;
}

const MAX_SKEW_MS = 15 * 60_000;
const V4 = 'AWS4-HMAC-SHA256';

const incomplete = (what: string): Fault => new Fault(400, 'IncompleteSignature', `The signature lacks ${what}.`);

const escaped = (text: string): string =>
  encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

function canonicalQuery(parameters: URLSearchParams, without: string): string {
  return [...parameters]
    .filter(([name]) => name !== without)
    .map(([name, value]) => `${escaped(name)}\0${escaped(value)}`)
    .sort()
    .join('&')
    .replaceAll('\0', '=');
}

function checkTime(from: number, until: number): void {
  if (!(from <= Date.now() && Date.now() <= until))
    throw new Fault(403, 'RequestExpired', `The signature is out of date: it is now ${new Date().toISOString()}.`);
}

const utc = (text: string): number => Date.parse(/(Z|[+-]\d\d:\d\d)$/.test(text) ? text : `${text}Z`);

function version2({ method, host, path, parameters }: QueryRequest, value: string): Signature {
  const keyId = parameters.get('AWSAccessKeyId');
  const digest = /^HmacSHA(1|256)$/.exec(parameters.get('SignatureMethod') ?? '')?.[1];
  if (!keyId || !digest || parameters.get('SignatureVersion') !== '2')
    throw incomplete('AWSAccessKeyId, SignatureVersion=2 or SignatureMethod');
  // os-collect-config sends neither.
  const [timestamp, expires] = [parameters.get('Timestamp'), parameters.get('Expires')];
  if (timestamp) checkTime(utc(timestamp) - MAX_SKEW_MS, utc(timestamp) + MAX_SKEW_MS);
  if (expires) checkTime(0, utc(expires));
  const text = [method, host.toLowerCase(), path, canonicalQuery(parameters, 'Signature')].join('\n');
  return {
    keyId,
    value,
    isMadeWith: (secret) => isSameSecret(value, createHmac(`sha${digest}`, secret).update(text).digest('base64')),
  };
}

/** Any region and service in the scope will do, since tools make them up from the host's name. */
function version4(request: QueryRequest): Signature {
  const { method, host, path, headers, query, body } = request;
  const member = (name: string): string => {
    const found =
      new RegExp(`\\b${name}=([^,\\s]+)`).exec(headers.authorization ?? '')?.[1] ?? query.get(`X-Amz-${name}`);
    if (!found) throw incomplete(name);
    return found;
  };
  const [[keyId = '', ...scope], signed, value] = [
    member('Credential').split('/'),
    member('SignedHeaders'),
    member('Signature'),
  ];
  const date = String(headers['x-amz-date'] ?? member('Date'));
  const time = Date.parse(date.replace(/^(\d{4})(\d\d)(\d\dT\d\d)(\d\d)/, '$1-$2-$3:$4:'));
  checkTime(time - MAX_SKEW_MS, time + (Number(query.get('X-Amz-Expires')) * 1000 || MAX_SKEW_MS));
  if (scope.length !== 4) throw incomplete('a whole scope');
  const lines = signed.split(';').map(
    (name) =>
      `${name}:${String(name === 'host' ? host : (headers[name] ?? ''))
        .trim()
        .replace(/\s+/g, ' ')}\n`,
  );
  const canonical = [
    method,
    path,
    canonicalQuery(query, 'X-Amz-Signature'),
    lines.join(''),
    signed,
    hash('sha256', body),
  ];
  const text = [V4, date, scope.join('/'), hash('sha256', canonical.join('\n'))].join('\n');
  const hmac = (key: Buffer, data: string): Buffer => createHmac('sha256', key).update(data).digest();
  return {
    keyId,
    value,
    isMadeWith: (secret) =>
      isSameSecret(value, [...scope, text].reduce(hmac, Buffer.from(`AWS4${secret}`)).toString('hex')),
  };
}

export function signatureOf(request: QueryRequest): Signature | undefined {
  if (request.headers.authorization?.startsWith(V4) || request.query.get('X-Amz-Algorithm') === V4)
    return version4(request);
  const value = request.parameters.get('Signature');
  return value === null ? undefined : version2(request, value);
}
